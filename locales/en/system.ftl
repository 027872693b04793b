## Packages, units, mounts and accounts

later-packages = What it pulls in depends on the packages of an earlier step.
package-no-manager = There is no package manager known for the OS family “{ $family }”. Give “manager: apt” or “manager: dnf”.
package-would-remove = This would also remove { $names }. If that is meant, name them in a step with “state: absent”.
service-missing = There is no unit “{ $name }”.
service-masked = The unit “{ $name }” is masked. Unmask it first.
mount-repeated = { $path } stands on lines { $lines }. Keep one.
account-not-local = “{ $name }” comes from a directory service, and cannot be changed on the host.
sysctl-unknown = The kernel has no setting “{ $name }” that every user may read.
cron-name = “{ $name }” cannot name a cron job. Use letters, digits, dashes and underscores.
cron-schedule = “{ $text }” is not a schedule. Write minute, hour, day, month and weekday, like “30 2 * * sun”, or a word like @daily.
unknown-not-back = The host has not come back with a new boot id after { $seconds } s. Resume to go on waiting.
