#!/usr/bin/env bash
# Install or update coenocount on 64-bit Raspberry Pi OS. Settings and records are kept.
set -euo pipefail
umask 022

usage='Usage: sudo ./install.sh [--camera hq|v2|v3|global-shutter] [--lamp]
  --camera  name the sensor in config.txt, for a camera that the Pi does not detect
  --lamp    hold a lamp on GPIO 17 off from power-on'

checkout=$(cd "$(dirname "$0")" && pwd)
root=${COENOCOUNT_INSTALL_ROOT:-} # the tests' stand-in for /
home=$root/opt/coenocount
settings=$root/etc/coenocount/settings.toml
boot=$root/boot/firmware
python=$root/usr/bin/python3
camera='' lamp='' reboot='' draft=''

fail() {
    printf '%s\n' "$1" >&2
    exit "${2:-1}"
}

read_options() {
    while (($#)); do
        case $1 in
        --camera)
            camera=${2:-}
            [[ $camera =~ ^(hq|v2|v3|global-shutter)$ ]] || fail "$usage" 2
            shift
            ;;
        --lamp) lamp=yes ;;
        -h | --help) printf '%s\n' "$usage" && exit 0 ;;
        *) fail "$usage" 2 ;;
        esac
        shift
    done
}

check_machine() {
    [[ -f $boot/config.txt ]] ||
        fail 'This needs Raspberry Pi OS Bookworm or newer. On another computer, run: pip install .'
    # uname says aarch64 under a 32-bit system with a 64-bit kernel, so dpkg is asked.
    [[ $(dpkg --print-architecture) == arm64 ]] ||
        fail 'This is a 32-bit system, for which onnxruntime has no build. Use 64-bit Raspberry Pi OS.'
    [[ $(id -u) == 0 ]] || fail 'This needs root. Run: sudo ./install.sh'
}

install_system_packages() {
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        python3-picamera2 python3-gpiozero python3-lgpio python3-venv
}

# The new version is built beside the running one, which a failure here leaves as it was.
build_environment() {
    install -d "$home"
    draft=$(mktemp -d "$home/venv-XXXXXX")
    trap '[[ -z $draft ]] || rm -rf "$draft"' EXIT
    chmod 755 "$draft"
    "$python" -m venv --system-site-packages "$draft"
    # picamera2's compiled helpers work only with the numpy that apt built them for.
    local numpy
    numpy=$("$python" -I -c 'import numpy; print(numpy.__version__)')
    "$draft/bin/pip" install --no-cache-dir --prefer-binary "numpy==$numpy" "$checkout"
    "$draft/bin/python" -I -c 'import coenocount, picamera2, cv2, onnxruntime' ||
        fail 'The new version does not load, so it was not installed. Run sudo apt full-upgrade and try again.'
}

install_settings() {
    install -D -m 644 "$checkout/systemd/coenocount.sysusers" "$root/etc/sysusers.d/coenocount.conf"
    systemd-sysusers coenocount.conf
    if [[ ! -e $settings ]]; then
        install -D -m 640 "$checkout/firmware_config/settings/manual.toml" "$settings"
        chgrp coenocount "$settings"
    fi
    "$draft/bin/python" -I -m coenocount.settings "$settings" ||
        fail 'The new version was not installed. Mend the settings and run this again.'
}

# include_in_boot_config FRAGMENT NAME
include_in_boot_config() {
    if ! cmp -s "$checkout/firmware_config/boot/$1" "$boot/$2"; then
        cp "$checkout/firmware_config/boot/$1" "$boot/$2"
        reboot=yes
    fi
    if ! grep -q "^include $2" "$boot/config.txt"; then
        printf '\n[all]\ninclude %s\n' "$2" >>"$boot/config.txt"
        reboot=yes
    fi
}

switch_over() {
    local new=$draft old
    install -D -m 644 "$checkout/systemd/coenocount.service" "$root/etc/systemd/system/coenocount.service"
    draft=''
    ln -sfn "$new" "$home/next"
    mv -T "$home/next" "$home/current"
    install -d "$root/usr/local/bin"
    ln -sfn "$home/current/bin/coenocount" "$root/usr/local/bin/coenocount"
    systemctl daemon-reload
    systemctl enable coenocount.service
    systemctl restart coenocount.service ||
        fail 'coenocount is installed but did not start. See why with: journalctl -u coenocount -n 30'
    for old in "$home"/venv-*; do
        [[ $old == "$new" ]] || rm -rf "$old"
    done
}

admit_user() {
    if [[ ${SUDO_USER:-root} != root ]]; then
        usermod --append --groups coenocount "$SUDO_USER"
        echo "$SUDO_USER may use the instrument from the next login."
    fi
}

read_options "$@"
check_machine
install_system_packages
build_environment
install_settings
[[ -z $camera ]] || include_in_boot_config "camera-$camera.txt" coenocount-camera.txt
[[ -z $lamp ]] || include_in_boot_config lamp.txt coenocount-lamp.txt
admit_user
switch_over
[[ -z $reboot ]] || echo 'The boot configuration has changed. Run: sudo reboot'
echo 'coenocount is running. Check the rig with: coenocount doctor'
