# Finds a Java of version 21 or newer. Sourced by the launcher and the build scripts.

jdk_version() {
  sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$1/release" 2>/dev/null || true
}

# find_jdk [TOOL]: prints the home of the first one that has bin/TOOL (java by default).
find_jdk() {
  local tool=${1:-java} on_path home version
  on_path=$(readlink -f "$(command -v "$tool")" 2>/dev/null || true)
  for home in "${JAVA_HOME:-}" "${on_path%/bin/*}" /usr/lib/jvm/* /opt/*jdk* "${HOME:-}"/.sdkman/candidates/java/*; do
    version=$(jdk_version "$home")
    if [[ -x $home/bin/$tool ]] && ((${version:-0} >= 21)); then
      echo "$home"
      return
    fi
  done
  echo "syz-diff: no Java 21 or newer found. Install a JDK (Debian 13: openjdk-21-jdk-headless), or set JAVA_HOME." >&2
  return 1
}
