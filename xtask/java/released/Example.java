package com.example;

/** The class that the manual of the class path finds. */
class Main {}
