# Sourced by the scripts beside it.

HERE=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# A checkout's own environment serves if none is active.
PATH=$PATH:$HERE/../../.venv/bin
if ! command -v egd >/dev/null; then
  echo "egd is not installed; run 'make dev' in the checkout" >&2
  exit 2
fi

COMMIT=587fa698bec705efbefe72a235a6019c2b9b8b6c
WEBNLG_URL=${WEBNLG_URL:-https://gitlab.com/shimorina/webnlg-dataset/-/archive/$COMMIT/webnlg-dataset-$COMMIT.zip}

# webnlg OUT [ZIP_OR_FOLDER] prints the data's path. Without one, it downloads all releases into OUT, once.
webnlg() {
  if [ -z "${2:-}" ] && [ ! -f "$1/webnlg.zip" ]; then
    echo "Downloading WebNLG (CC BY-NC-SA 4.0) from $WEBNLG_URL" >&2
    mkdir -p "$1"
    curl --fail --location --no-progress-meter --output "$1/webnlg.zip.partial" "$WEBNLG_URL" || return 2
    mv "$1/webnlg.zip.partial" "$1/webnlg.zip"
  fi
  echo "${2:-$1/webnlg.zip}"
}
