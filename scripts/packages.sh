# Every Debian or Ubuntu package that the scripts need, and how they install things. Sourced, not run.

BUILD_PACKAGES=(
    build-essential cmake ninja-build pkg-config python3 python3-venv
    libuv1-dev libmsgpack-dev libstb-dev libspng-dev libturbojpeg0-dev libxxhash-dev
    libjpeg-dev libdeflate-dev libzstd-dev libcglm-dev fonts-dejavu-core
    libglfw3-dev python3-glad libegl1 libegl-mesa0 libgl1 libglx-mesa0 libgl1-mesa-dri
    openmpi-bin libopenmpi-dev
)

VIEWER_PACKAGES=(cmake ninja-build clang lld wasi-libc libclang-rt-dev-wasm32 fonttools zopfli)

TEST_PACKAGES=(
    "${VIEWER_PACKAGES[@]}" git clang-format clang-tidy libclang-rt-dev glslang-tools
    xvfb xauth xdotool xclip x11-apps chromium gfortran imagemagick lammps nginx-light
)
command -v npm >/dev/null || TEST_PACKAGES+=(nodejs npm)
[ "$(uname -m)" != x86_64 ] || TEST_PACKAGES+=(gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user)

# For scripts/wheels, which takes only headers and programs from the system.
WHEEL_PACKAGES=(
    cmake ninja-build nasm python3 python3-venv libwayland-bin libwayland-dev libxkbcommon-dev
    libx11-dev libxcursor-dev libxext-dev libxi-dev libxinerama-dev libxrandr-dev
    clang gcc-mingw-w64-x86-64-win32
)

# The address that apt has for Debian's own archive.
debian_mirror() {
    # shellcheck disable=SC2016
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p
}

install_missing() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu, so install your own system's forms of: $*" >&2
        return
    fi
    local package missing=() sudo=()
    for package in "$@"; do
        [ "$(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | head -n 1)" = installed ] ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || sudo=(sudo)
    echo "Installing ${missing[*]}"
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# conda_create FOLDER ARGUMENTS...
conda_create() {
    [ -d "$1/conda-meta" ] || micromamba create --quiet --yes --override-channels -c conda-forge -p "$@"
}

# install_client ENVIRONMENT UV_ARGUMENTS...: the checkout's client, with every extra and build/'s server.
install_client() {
    SPRITECAST_CLIENT_ONLY=1 UV_HTTP_TIMEOUT=180 uv pip install --quiet --python "$1" --editable ".[all,dev]" "${@:2}"
    # A plain path, with no import hook, lets PYTHONPATH put an earlier release before it.
    sed -i '/^import /d' "$1"/lib/python3*/site-packages/*spritecast*.pth
    ln -sfr build/spritecast-server "$1/bin/spritecast-server"
}
