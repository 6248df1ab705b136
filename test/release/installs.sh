#!/usr/bin/env bash
# Installs the packages that scripts/release wrote, each with its own tool and into a temporary
# folder, and runs the main job from each. It needs neither root nor a network.
# usage: test/release/installs.sh DIST
dist=$(realpath -e "${1:?name the folder that scripts/release wrote}") || exit
# shellcheck source=test/release/main_job.sh
source "$(dirname "$0")/main_job.sh"

# Nothing of this user's own settings or packages takes part.
unset "${!PIP_@}" "${!PYTHON@}" VIRTUAL_ENV
export HOME=$work/home PIP_CONFIG_FILE=/dev/null PIP_NO_INDEX=1 PIP_FIND_LINKS=$dist \
  PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
mkdir home

# require_removed FOLDER
require_removed() {
  if find "$1" -ipath "$1/*opkg*" ! -type d | grep .; then die "removing opkg left these files"; fi
}

mkdir -p deb/var/lib/dpkg
dpkg=(env PATH=/usr/sbin:/usr/bin:/sbin:/bin dpkg --root="$work/deb" --log="$work/log" --force-not-root)
"${dpkg[@]}" --install "$dist"/*_"$(dpkg --print-architecture).deb"
[ -z "$("${dpkg[@]}" --verify ascend-opkg)" ]
main_job "$work/deb/usr"
"${dpkg[@]}" --purge ascend-opkg
require_removed deb

# rpm's --root needs the right to chroot, and --prefix does not.
rpm=(rpm --dbpath "$work/rpm/database")
"${rpm[@]}" --install --prefix "$work/rpm/usr" "$dist"/*."$host_cpu.rpm"
"${rpm[@]}" --verify --nouser --nogroup ascend-opkg
main_job "$work/rpm/usr"
"${rpm[@]}" --erase ascend-opkg
require_removed rpm/usr

# pip is given the folder, and so has to choose this CPU's wheel by its tags.
/usr/bin/python3 -m venv --without-pip "an environment"
pip=(/usr/bin/python3 -m pip)
in_environment=("${pip[@]}" --python "an environment/bin/python")
"${in_environment[@]}" install ascend-opkg
[ "opkg $("${in_environment[@]}" show ascend-opkg | sed -n 's/^Version: //p')" = \
  "$("an environment/bin/opkg" --version)" ]
main_job "$work/an environment"
# As pipx links it.
mkdir links
ln -s "$work/an environment"/bin/opkg{,-python} links/
main_job "$work/an environment" "$work/links"
"${in_environment[@]}" uninstall --yes ascend-opkg
require_removed "an environment"

PIP_BREAK_SYSTEM_PACKAGES=1 "${pip[@]}" install --user --ignore-installed ascend-opkg
main_job "$HOME/.local"

"${pip[@]}" install --target first ascend-opkg
mv first moved
main_job "$work/moved"

for platform in manylinux2014 manylinux_2_17 musllinux_1_1; do
  "${pip[@]}" install --target $platform --platform "${platform}_$other_cpu" --no-deps ascend-opkg
  file $platform/bin/opkg | grep "${other_cpu/_/-},"
done

# pip installs a project's build requirements into an environment of their own, which it can keep.
mkdir project kept
cat >project/pyproject.toml <<'END'
[build-system]
requires = ["setuptools", "wheel", "ascend-opkg"]
build-backend = "setuptools.build_meta"
END
TMPDIR=$work/kept "${pip[@]}" wheel --no-clean --find-links /usr/share/python-wheels ./project
program=$(find "$work/kept" -path '*/overlay/*bin/opkg')
main_job "${program%/bin/opkg}"
