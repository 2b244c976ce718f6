#!/usr/bin/env bash
# Start a one-node Slurm on loopback, run a small study through sbatch, compare its tables with a
# local run's, and stop Slurm again. As root, with slurm-wlm and munge installed:
#     ./run tests/slurm.sh
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

refuse() { echo "tests/slurm.sh: $1" >&2; exit 2; }
# Snakemake's job step drops SLURM_CONF, so the test cluster has to use Slurm's default path.
conf=/etc/slurm/slurm.conf
[ "$(id -u)" = 0 ] || refuse "it must run as root, in a container or a throwaway machine"
for program in slurmctld slurmd sbatch munged mungekey pgrep; do
    command -v "$program" >/dev/null || refuse "no $program: apt-get install slurm-wlm munge procps"
done
for taken in "$conf" /run/slurm/conf; do
    [ ! -e "$taken" ] && [ ! -L "$taken" ] || refuse "$taken exists: this machine has its own Slurm"
done
[ -z "${SLURM_CONF:-}${SLURM_CONF_SERVER:-}${SLURM_JOB_ID:-}" ] || refuse "another Slurm is in use"
for daemon in slurmctld slurmd slurmdbd; do
    ! pgrep -x -r D,R,S "$daemon" >/dev/null || refuse "$daemon is already running"
done

work=$(mktemp -d)
daemons=()
finish() {
    status=$?
    [ "$status" = 0 ] || tail -n 30 "$work"/*.log >&2 || true
    if [ -L "$conf" ]; then
        timeout 10 scancel --me 2>/dev/null || true
        rm "$conf"
    fi
    [ ${#daemons[@]} = 0 ] || kill "${daemons[@]}" 2>/dev/null || true
    wait
    rm -rf "$work"
    exit "$status"
}
trap finish EXIT
trap 'exit 130' INT TERM

node=$(hostname -s)
cores=$(nproc)
chmod 755 "$work"
mkdir "$work/state" "$work/spool"
cat >"$work/slurm.conf" <<END
ClusterName=dtc-test
SlurmctldHost=$node(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
NodeName=$node NodeAddr=127.0.0.1 CPUs=$cores RealMemory=$((cores * 4000))
PartitionName=test Nodes=$node Default=YES State=UP
END
mkdir -p "$(dirname "$conf")"
ln -s "$work/slurm.conf" "$conf"

mungekey --create --keyfile "$work/munge.key"
munged --foreground --force --key-file "$work/munge.key" --socket "$work/munge.socket" \
    --pid-file "$work/munged.pid" --seed-file "$work/munge.seed" >"$work/munged.log" 2>&1 &
daemons+=($!)
timeout 20 bash -c 'until [ -S "$0" ]; do sleep 0.1; done' "$work/munge.socket"
slurmctld -D >"$work/slurmctld.log" 2>&1 &
daemons+=($!)
slurmd -D -N "$node" >"$work/slurmd.log" 2>&1 &
daemons+=($!)
timeout 60 bash -c 'until sinfo -h -o %t 2>/dev/null | grep -qx idle; do sleep 0.5; done'

python -m tests.slurm_study "$work" "$cores"
