/* Creates a VM, and calls Java from a thread that it attaches. Its arguments are the VM's options. */
#include <jni.h>
#include <pthread.h>
#include <stdio.h>

static JavaVM *vm;

static jint twice(JNIEnv *env, jclass class, jint number) { return 2 * number; }

static void *work(void *unused) {
    JNIEnv *env;
    JavaVMAttachArgs attach = {JNI_VERSION_1_8, "attached", NULL};
    printf("before: %d\n", (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8));
    printf("attach: %d\n", (*vm)->AttachCurrentThread(vm, (void **)&env, &attach));
    jclass class = (*env)->FindClass(env, "Embedded");
    JNINativeMethod native = {"twice", "(I)I", twice};
    (*env)->RegisterNatives(env, class, &native, 1);
    jmethodID greet = (*env)->GetStaticMethodID(env, class, "greet", "(Ljava/lang/String;I)Ljava/lang/String;");
    jstring greeting = (*env)->CallStaticObjectMethod(env, class, greet, (*env)->NewStringUTF(env, "C"), 21);
    puts((*env)->GetStringUTFChars(env, greeting, NULL));
    printf("detach: %d\n", (*vm)->DetachCurrentThread(vm));
    return unused;
}

int main(int count, char **words) {
    JavaVMOption options[8] = {0};
    for (int i = 1; i < count; i++) options[i - 1].optionString = words[i];
    JavaVMInitArgs args = {JNI_VERSION_1_8, count - 1, options, JNI_FALSE};
    JNIEnv *env;
    JavaVM *other;
    jsize vms;
    if (JNI_CreateJavaVM(&vm, (void **)&env, &args) != JNI_OK) return 1;
    JNI_GetCreatedJavaVMs(&other, 1, &vms);
    printf("%d VM, %s\n", vms, other == vm ? "ours" : "another");

    JNIEnv *second;
    printf("again: %d\n", JNI_CreateJavaVM(&other, (void **)&second, &args));

    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    printf("destroy: %d\n", (*vm)->DestroyJavaVM(vm));
    return 0;
}
