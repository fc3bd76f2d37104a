#!/bin/bash
# Checks its variables, installs the package, sets the firewall, drops its privileges and executes the server
# with this script's arguments. Stdin and stdout belong to the protocol. It exits with 2 on a bad variable,
# and starts nothing if it cannot set the firewall.
#
#   docker run --rm -i --cap-add NET_ADMIN -e RUNTIME=npm -e PACKAGE=@modelcontextprotocol/server-filesystem IMAGE /tmp
#
#   RUNTIME         npm or pypi
#   PACKAGE         the package, with or without a version
#   PRE_INSTALLED   1: install nothing; needs EXE
#   EXE             the command, split at spaces; by default the package's own
#   ALLOWED_EGRESS  host:port or ip:port, split by spaces or commas; empty means none
#   EXTRA_DNS       IPv4 addresses of resolvers, the only ones that the server can ask
#   ALLOW_LOOPBACK  1 by default; 0 closes the container's own loopback
#   INSTALL_ONLY    1: install into /opt/mcp, and exit
#   INSTALL_EGRESS  what the download may reach, written like ALLOWED_EGRESS; if unset, anything
#   NPMRC, PIP_*    the text of an .npmrc, and pip's settings; the server does not see them
#   RUN_AS          UID:GID for the install and the server; 10001:10001 by default
#
# IPv6 is closed. So is DNS, as data can leave inside lookups: allowed names are resolved once, at the start,
# and their rules go stale if a host moves. The install runs with the container's mounts attached,
# so install first with INSTALL_ONLY if they matter.
set -euo pipefail
set -o noglob

readonly MCP_HOME=/opt/mcp
readonly OCTET='(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])'
readonly IPV4="^$OCTET\\.$OCTET\\.$OCTET\\.$OCTET\$"
# What tells npm and pip where the registry is and how to sign in.
readonly REGISTRY_VARIABLES='^(NPMRC|NPMRC_.*|npm_config_.*|NPM_CONFIG_.*|PIP_.*|NETRC)$'

say() { printf '%s\n' "$1" >&2; }
refuse() { say "Error: $1" && exit 2; }
fail() { say "Error: $1" && exit 1; }

# is_on NAME DEFAULT
is_on() {
  local value=${!1:-$2}
  case ${value,,} in
    1 | true | yes) return 0 ;;
    0 | false | no) return 1 ;;
    *) refuse "$1 must be 1 or 0, not \"$value\"." ;;
  esac
}

check_egress() {
  local list=${!1:-} entry
  for entry in ${list//,/ }; do
    if ! [[ $entry =~ ^([A-Za-z0-9_][A-Za-z0-9_.-]*):([1-9][0-9]{0,4})$ ]] || ((BASH_REMATCH[2] > 65535)) ||
      [[ ${entry%:*} =~ ^[0-9.]+$ && ! ${entry%:*} =~ $IPV4 ]]; then
      refuse "$1: \"$entry\" is not host:port or IPv4:port."
    fi
  done
}

check_variables() {
  local resolver
  is_on ALLOW_LOOPBACK 1 || true
  is_on INSTALL_ONLY 0 || true
  check_egress ALLOWED_EGRESS
  check_egress INSTALL_EGRESS
  for resolver in ${EXTRA_DNS//,/ }; do
    [[ $resolver =~ $IPV4 ]] || refuse "EXTRA_DNS: \"$resolver\" is not an IPv4 address."
  done
  [[ $RUN_AS =~ ^[0-9]+:[0-9]+$ ]] || refuse 'RUN_AS must be UID:GID, in numbers.'
  [[ $RUNTIME =~ ^(npm|pypi|)$ ]] || refuse "RUNTIME must be npm or pypi, not \"$RUNTIME\"."
  if is_on PRE_INSTALLED 0; then
    [[ $EXE =~ [^[:space:]] ]] || refuse 'PRE_INSTALLED needs EXE, the command to start.'
  else
    [[ $RUNTIME ]] || refuse 'RUNTIME is not set. It must be npm or pypi.'
    [[ $PACKAGE ]] || refuse 'PACKAGE is not set. Name the package, or set PRE_INSTALLED and EXE.'
    [[ $PACKAGE =~ ^(@[A-Za-z0-9_.-]+/)?[A-Za-z0-9_][][A-Za-z0-9_.,@=+!~^\<\>-]*$ ]] ||
      refuse "PACKAGE: \"$PACKAGE\" is not the name of a package, with or without a version."
  fi
}

# Pins each name in /etc/hosts, as the server gets no DNS: data can leave inside lookups.
pin_names() {
  local entry host found address pins=''
  for entry in ${1//,/ }; do
    host=${entry%:*}
    [[ ! $host =~ $IPV4 ]] || continue
    found=$(getent ahostsv4 "$host" | sed -n 's/ *STREAM.*//p') || true
    [[ $found ]] || say "Warning: $host has no IPv4 address, so it stays closed."
    for address in $found; do pins+="$address $host"$'\n'; done
    addresses[$host]=$found
  done
  printf '%s' "$pins" >>/etc/hosts
}

# rules RULE...: all else is refused at once, so that nothing waits for a timeout.
rules() {
  printf '%s\n' '*filter' ':INPUT DROP' ':FORWARD DROP' ':OUTPUT DROP' \
    '-A INPUT -m conntrack --ctstate ESTABLISHED,RELATED -j ACCEPT' '-A INPUT -i lo -j ACCEPT' \
    '-A OUTPUT -o lo -m conntrack --ctstate RELATED -j ACCEPT' \
    '-A OUTPUT -o lo -p tcp --tcp-flags RST RST -j ACCEPT' "$@" \
    '-A OUTPUT -p tcp -j REJECT --reject-with tcp-reset' '-A OUTPUT -j REJECT' COMMIT
}

# restore PROGRAM RULE...: some kernels have only the older interface.
restore() {
  rules "${@:2}" | "$1-restore" 2>/dev/null || rules "${@:2}" | "$1-legacy-restore" 2>/dev/null ||
    fail "$1 could not set the firewall, so nothing was started. The container needs --cap-add NET_ADMIN."
}

set_firewall() {
  local entry host address resolver open=()
  for entry in ${1//,/ }; do
    host=${entry%:*}
    for address in ${addresses[$host]-$host}; do
      open+=("-A OUTPUT -p tcp -d $address --dport ${entry##*:} -j ACCEPT")
      # Both ends of a connection on loopback are in this container.
      [[ $address != 127.* ]] || open+=("-A OUTPUT -p tcp -s $address --sport ${entry##*:} -j ACCEPT")
    done
  done
  for resolver in ${EXTRA_DNS//,/ }; do
    open+=("-A OUTPUT -p "{udp,tcp}" -d $resolver --dport 53 -j ACCEPT")
  done
  # On a network of the user's, Docker's own resolver is on loopback, and asks the world.
  open+=('-A OUTPUT -d 127.0.0.11 -j REJECT')
  if is_on ALLOW_LOOPBACK 1; then open+=('-A OUTPUT -o lo -j ACCEPT'); fi
  restore iptables "${open[@]}"
  if [[ -e /proc/net/if_inet6 ]]; then restore ip6tables; fi
}

# For good: no capabilities, and no way to gain any.
drop_privileges() {
  exec setpriv --reuid "${RUN_AS%:*}" --regid "${RUN_AS#*:}" --clear-groups --inh-caps=-all \
    --bounding-set=-all --no-new-privs -- "$@"
}

# A step of the install, in a subshell. It sees none of the variables that are meant for the server.
step() (
  for name in $(compgen -e); do
    [[ $name =~ $REGISTRY_VARIABLES|^(PATH|.*_CA_(CERTS|BUNDLE)|SSL_CERT_FILE)$ ]] || export -n "${name?}"
  done
  cd "$MCP_HOME"
  # The home of a step may come to hold credentials, so it lasts no longer than the step.
  # shellcheck disable=SC2016
  drop_privileges bash -c 'export HOME=/var/tmp/install; mkdir "$HOME" && printf "%s\n" "${NPMRC:-}" >"$HOME/.npmrc" && "$@"
    status=$?; rm -rf "$HOME" node_modules/.package-lock.json; exit $status' step "$@" </dev/null >&2
)

forget_registry() {
  local name
  for name in $(compgen -e); do
    if [[ $name =~ $REGISTRY_VARIABLES ]]; then unset "$name"; fi
  done
}

# The package's own code runs only once the credentials are gone.
install_npm() {
  local npm=(npm --prefix "$MCP_HOME" --no-update-notifier) scripts=1 node
  step "${npm[@]}" install --ignore-scripts --git=false --no-package-lock --no-audit --no-fund "$PACKAGE" || return
  [[ ${NPMRC:-} != *ignore-scripts=true* ]] || scripts=''
  forget_registry
  set_firewall "$ALLOWED_EGRESS"
  node=$(command -v node)
  if [[ $scripts ]]; then step "${npm[@]}" rebuild --nodedir="${node%/bin/node}"; fi
}

install_pypi() {
  local pip=(venv/bin/python -m pip install --quiet --no-input --disable-pip-version-check) name
  step python3 -m venv "$MCP_HOME/venv" || return
  if ! step "${pip[@]}" --only-binary=:all: "$PACKAGE"; then
    for name in "${!PIP_@}"; do export "$name=$(sed -E 's#://[^ /]*@#://#g' <<<"${!name}")"; done
    step "${pip[@]}" "$PACKAGE" || return
  fi
  forget_registry
}

# The package's one command, or the one that has its name.
find_command() {
  local name programs
  if [[ $RUNTIME == npm ]]; then
    name=$(sed -E 's/(.)@.*/\1/' <<<"$PACKAGE")
    # shellcheck disable=SC2016
    programs=$(step node -p 'const { name, bin = {} } = require(`./node_modules/${process.argv[1]}/package.json`);
      (typeof bin === "string" ? [name] : Object.keys(bin)).map((key) => key.split("/").pop()).join(" ")' "$name" 2>&1)
  else
    name=${PACKAGE%%[^A-Za-z0-9_.-]*}
    programs=$(step venv/bin/python -c 'import sys, importlib.metadata as m
print(*(file.name for file in m.files(sys.argv[1]) if str(file.parent) == "../../../bin"))' "$name" 2>&1)
  fi
  if [[ " $programs " == *" ${name##*/} "* ]]; then programs=${name##*/}; fi
  [[ $programs =~ ^[A-Za-z0-9_.-]+$ ]] || refuse "Set EXE to the command to start. $name has: ${programs:-none}"
  EXE=$programs
}

: "${RUNTIME:=}" "${PACKAGE:=}" "${EXE:=}" "${ALLOWED_EGRESS:=}" "${EXTRA_DNS:=}" "${RUN_AS:=10001:10001}"
declare -A addresses=()
check_variables
((EUID == 0)) || refuse 'The entrypoint must start as root to set the firewall. Choose the user with RUN_AS.'

if [[ $EXTRA_DNS ]]; then
  resolvers=$(cat /etc/resolv.conf)
  # shellcheck disable=SC2086
  { printf 'nameserver %s\n' ${EXTRA_DNS//,/ } && printf '%s\n' "$resolvers"; } >/etc/resolv.conf
fi
pin_names "$ALLOWED_EGRESS ${INSTALL_EGRESS:-}"

if ! is_on PRE_INSTALLED 0; then
  if [[ ${INSTALL_EGRESS+set} ]]; then set_firewall "$INSTALL_EGRESS"; fi
  chown "$RUN_AS" "$MCP_HOME"
  "install_$RUNTIME" || fail "$PACKAGE could not be installed."
  if is_on INSTALL_ONLY 0; then exit 0; fi
  [[ $EXE ]] || find_command
fi
set_firewall "$ALLOWED_EGRESS"

read -ra command <<<"$EXE"
unset RUNTIME PACKAGE PRE_INSTALLED EXE ALLOWED_EGRESS EXTRA_DNS ALLOW_LOOPBACK INSTALL_ONLY INSTALL_EGRESS
export -n RUN_AS
# The package's folders are on the server's PATH alone, as setpriv still runs as root.
drop_privileges env HOME=/var/tmp "PATH=$MCP_HOME/node_modules/.bin:$MCP_HOME/venv/bin:$PATH" "${command[@]}" "$@"
