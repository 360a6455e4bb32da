#!/bin/sh
# Rebuilds sample.jar, which jvmkit sweeps when it has no JDK and no target. Needs JDK 17 or newer.
set -eu
cd "$(dirname "$0")"
classes=$(mktemp -d)
trap 'rm -r "$classes"' EXIT
javac --release 8 -Xlint:-options -d "$classes" src/java/lang/*.java src/shapes/*.java
jar --create --no-manifest --date 2020-01-01T00:00:00Z --file sample.jar -C "$classes" .
