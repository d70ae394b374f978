FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
RUN apt-get update && apt-get install -y --no-install-recommends ninja-build pkg-config \
    libelf-dev libjansson-dev libmd-dev libxxhash-dev libyaml-dev libzstd-dev zlib1g-dev
COPY . $SRC/wavefuzz
WORKDIR $SRC/wavefuzz
COPY .clusterfuzzlite/build.sh $SRC/
