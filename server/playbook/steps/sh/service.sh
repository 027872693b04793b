# shellcheck shell=sh
# Starts, restarts or reloads a unit. One that dies at once, or keeps being restarted, has failed.
[ "$(systemctl show -p NeedDaemonReload --value "$UNIT")" = no ] || systemctl daemon-reload
systemctl "$VERB" "$UNIT" &&
    first=$(systemctl show -p InvocationID "$UNIT") && sleep 1 &&
    [ "$(systemctl show -p InvocationID "$UNIT")" = "$first" ] && systemctl is-active -q "$UNIT" && exit
systemctl status --no-pager "$UNIT"
exit 1
