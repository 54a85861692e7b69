"""Wyoming's announcement, with a D-Bus and an Avahi of the test's own.

All of it runs in new namespaces for the network, mounts and processes, so no packet leaves.
"""

import pytest

from support import TINY, command

pytestmark = pytest.mark.long

BUS = """<busconfig><listen>unix:path=/run/bus</listen><policy context="default">
<allow user="*"/><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>
</policy></busconfig>"""

SCRIPT = r"""
set -e
mount -t tmpfs none /run
# Avahi gives its folder to its own user, and this namespace has only root.
printf '%s:x:0:0::/:\n' root avahi >passwd && mount --bind passwd /etc/passwd
printf '%s:x:0:\n' root avahi >group && mount --bind group /etc/group
ip link set lo up
export DBUS_SYSTEM_BUS_ADDRESS=unix:path=/run/bus
dbus-daemon --config-file=bus.conf --fork
serve() {
  cltts serve -m "$MODEL" -p 0 -w 0 "${@:2}" >"$1" 2>>log &
  until grep -q tcp: "$1"; do sleep 0.1; done
}
serve announced --wyoming-host 0.0.0.0
serve on-loopback
serve silent --wyoming-host 0.0.0.0 --no-zeroconf
: >avahi.conf
avahi-daemon --no-drop-root --no-chroot --no-rlimits -f "$PWD/avahi.conf" 2>>log &
until grep -q 'is announced' log; do sleep 0.1; done
until avahi-browse -rtp _wyoming._tcp | grep ^=; do sleep 0.1; done
"""


def test_only_a_port_on_the_network_is_announced_even_if_avahi_starts_later(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bus.conf").write_text(BUS)
    isolated = "unshare", "--map-root-user", "--net", "--mount-proc", "--pid", "--kill-child"
    script = f"PATH=$PATH:/usr/sbin\n{SCRIPT}"
    result = command(*isolated, "bash", "-c", script, env={"MODEL": TINY})
    log = (tmp_path / "log").read_text()
    assert result.returncode == 0, (result.stderr, log)
    port = (tmp_path / "announced").read_text().split(":")[-1].strip()
    found = [line.split(";") for line in result.stdout.decode().splitlines()]
    assert {(fields[4], fields[8]) for fields in found} == {("_wyoming._tcp", port)}
    assert log.count("is announced") == 1
