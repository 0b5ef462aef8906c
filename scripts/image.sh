#!/usr/bin/env bash
# jtid image [TAG]: builds the Docker image, and prints its tag.

# shellcheck source=lib/image.sh
source "${BASH_SOURCE[0]%/*}/lib/image.sh"

[[ $# -le 1 && ${1:-} != -* ]] || usage_error "image takes one argument at most, the tag"
find_engine || die "no Docker engine answers" "Install and start Docker, or set DOCKER_HOST."
tag=${1:-jtid:$version-pg${JTID_PG:-18}}
build_image "$tag"
# The name that docker/compose.yaml uses.
(($# == 1)) || docker tag "$tag" "jtid:latest-pg${JTID_PG:-18}"
echo "$tag"
