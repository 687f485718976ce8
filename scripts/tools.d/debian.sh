# Unpacks Debian packages under $root. apt checks the signatures, and keeps its state out of the system's.
root=$tools/root
libraries=$root/usr/lib:$root/usr/lib/$(uname -m)-linux-gnu:$root/lib/$(uname -m)-linux-gnu

private_apt() {
  apt-get -qq -o "Dir::Etc::sourcelist=$tools/apt/sources.list" -o "Dir::Etc::sourceparts=$tools/apt/none" \
    -o "Dir::State::lists=$tools/apt/lists" -o Dir::State::status=/dev/null -o "Dir::Cache=$tools/apt/cache" \
    -o "APT::Sandbox::User=$(id -un)" "$@"
}

# unpack_debian ADVICE PACKAGE...; the advice is for people who are not on Debian.
unpack_debian() {
  local advice=$1 keyring=/usr/share/keyrings/debian-archive-keyring.gpg archive='' downloads deb
  shift
  if [[ -f $keyring ]] && command -v apt-get >/dev/null; then
    archive=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -E '/debian/?$|/debian\.list/?$' | sed -n 1p) || true
  fi
  if [[ -z $archive ]]; then
    echo "tools: this machine has no Debian archive to take $1 from. $advice" >&2
    exit 1
  fi
  if [[ -z ${apt_updated:-} ]]; then
    mkdir -p "$tools"/apt/{lists/partial,cache/archives/partial,none}
    # GNU Smalltalk was last packaged in bullseye; Etoys is in non-free.
    for suite in 'bullseye main' 'bookworm main non-free'; do
      echo "deb [signed-by=$keyring] $archive $suite"
    done >"$tools/apt/sources.list"
    private_apt update
    apt_updated=yes
  fi
  downloads=$(mktemp -d "$tools/apt/debs.XXXXXX")
  (cd "$downloads" && private_apt download "$@")
  for deb in "$downloads"/*.deb; do dpkg-deb -x "$deb" "$root"; done
  rm -r "$downloads"
}

# launcher NAME writes its input as a script that sees the unpacked libraries.
launcher() {
  rm -f "$tools/bin/$1"
  { printf '#!/bin/sh\nexport LD_LIBRARY_PATH="%s"\n' "$libraries"; cat; } >"$tools/bin/$1"
  chmod +x "$tools/bin/$1"
}
