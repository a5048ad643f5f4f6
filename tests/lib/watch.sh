# shellcheck shell=sh disable=SC2154
# The body of the wrapper that stands before each tool in PATH; common.bash sets `tool` and `ledger`.
# A run writes its command to a file in the ledger, and empties that file if it ends well.

[ -z "${UNWATCHED:-}" ] || exec "$tool" "$@"

printf '%s\n' "${tool##*/} $*" >"$ledger/run.$$"
status=0
"$tool" "$@" || status=$?
case $status:${MAY_FAIL:-} in
0:* | 141:* | [12]:?*) : >"$ledger/run.$$" ;;
*) echo "ended with status $status" >>"$ledger/run.$$" ;;
esac
exit $status
