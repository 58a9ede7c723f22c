# shellcheck shell=bash
# The releases whose programs must keep working, and a way to get their files. Other scripts source this.

# Each release's version and commit. A new release is one more line.
declare -rA RELEASES=(
    [0.1.0]=edb5072f9531aa53131c08dd7a18025edcb9c046
)

REPOSITORY=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")

# extract_release VERSION FOLDER puts the files of a release into a folder.
extract_release() {
    local commit=${RELEASES[$1]}
    if ! git -C "$REPOSITORY" cat-file -e "$commit^{commit}"; then
        echo "error: release $1 is commit $commit, which this copy lacks. Test in a clone with the whole history." >&2
        exit 1
    fi
    mkdir -p "$2"
    git -C "$REPOSITORY" archive "$commit" | tar --extract --touch --directory "$2"
}
