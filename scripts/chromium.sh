# shellcheck shell=bash
# Sourced by the scripts that open a report. Set CHROMIUM to use another program than `chromium`.

# headless_chromium ARGUMENT...: with a profile of its own, and no network.
headless_chromium() {
  local program=${CHROMIUM:-chromium} profile status=0 sandbox=()
  command -v "$program" >/dev/null || {
    echo "$program is missing: install the package chromium" >&2
    return 1
  }
  if [ "$(id -u)" = 0 ]; then sandbox=(--no-sandbox); fi # without which it will not start as root
  profile=$(mktemp -d)
  "$program" --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --host-resolver-rules='MAP * ~NOTFOUND' \
    --hide-scrollbars --user-data-dir="$profile" "${sandbox[@]}" "$@" || status=$?
  rm -rf "$profile"
  return $status
}
