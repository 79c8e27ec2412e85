# shellcheck shell=bash
# Makes the image that the deployment tests run. Sourced after toolchain.sh.

# Prints the name of a base image: AGON_BASE_IMAGE, or else one made here from Debian's packages,
# which needs no registry.
base_image() {
  local image=${AGON_BASE_IMAGE:-agon-test-base:bookworm} root
  if [[ -z ${AGON_BASE_IMAGE:-} ]] && ! docker image inspect "$image" >/dev/null 2>&1; then
    [[ $EUID == 0 ]] || die "making a base image needs root; or set AGON_BASE_IMAGE=debian:12-slim"
    type -P debootstrap >/dev/null || { apt-get update && apt-get install --yes debootstrap; } >&2 ||
      die "could not install debootstrap"
    say "making the base image $image"
    root=$(mktemp -d)
    chmod 755 "$root"
    debootstrap --variant=minbase bookworm "$root" >/dev/null || die "debootstrap failed in $root"
    tar -C "$root" --exclude './var/cache/apt/archives/*.deb' -c . |
      docker import --change 'ENV PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' - "$image" >&2 ||
      die "could not import $root"
    rm -rf --one-file-system "$root"
  fi
  echo "$image"
}

# test_image NAME: the Dockerfile's runtime stage, with the programs that are built here.
test_image() {
  local base context=$AGON_BUILD_DIR/image
  base=$(base_image) || exit
  "$AGON_ROOT/tools/install" "$context/agon"
  docker build --quiet --target runtime --build-arg "BASE_IMAGE=$base" --tag "$1-runtime" \
    - <"$AGON_ROOT/deploy/Dockerfile" >/dev/null
  printf 'FROM %s\nCOPY agon /opt/agon\n' "$1-runtime" >"$context/Dockerfile"
  docker build --quiet --tag "$1" "$context" >/dev/null
}
