# shellcheck shell=bash
# A throwaway PostgreSQL and S3 store on loopback, for the tests. Source setup.sh first.

need_postgres() {
  local initdb
  has initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null ||
    from_debian postgresql || from_conda postgresql postgresql || fail "Install PostgreSQL, or micromamba, then run this again."
  # Debian keeps the server's programs off PATH.
  initdb=$(command -v initdb || printf '%s\n' /usr/lib/postgresql/*/bin/initdb | sort -V | tail -n 1)
  postgres_bin=$(dirname "$initdb")
}

need_seaweedfs() {
  has curl || from_debian curl || fail "Install curl, then run this again."
  has weed || from_conda seaweedfs seaweedfs=4.18 || fail "Install SeaweedFS, or micromamba, then run this again."
}

# free_ports COUNT: prints the first of a row, below those that the system hands out by itself.
free_ports() {
  local first port
  while first=$((20000 + RANDOM % 10000)); do
    for ((port = first; port < first + $1; port++)); do
      (: <>"/dev/tcp/127.0.0.1/$port") 2>/dev/null && continue 2
    done
    echo $first
    return
  done
}

# PostgreSQL refuses to run as root.
as_postgres() (
  cd "$postgres_folder" || exit
  if [[ $EUID == 0 ]]; then runuser -u nobody -- "$postgres_bin/$1" "${@:2}"; else "$postgres_bin/$1" "${@:2}"; fi
)

# Sets postgres_address.
start_postgres() {
  local port
  port=$(free_ports 1)
  postgres_folder=$(mktemp -d)
  [[ $EUID != 0 ]] || chown nobody "$postgres_folder"
  as_postgres initdb --pgdata data --username postgres --auth trust --encoding UTF8 --no-locale --no-sync >/dev/null
  as_postgres pg_ctl start --pgdata data --log log --silent \
    --options "-h 127.0.0.1 -p $port -c unix_socket_directories= -c max_connections=500 -c fsync=off" ||
    fail "PostgreSQL did not start: $(cat "$postgres_folder/log")"
  # shellcheck disable=SC2034
  postgres_address=postgres://postgres@127.0.0.1:$port
  export postgres_folder postgres_bin
  export -f as_postgres crash_postgres
}

# For a test to call. PostgreSQL ends at once, and recovers from its log.
crash_postgres() {
  as_postgres pg_ctl restart --pgdata data --log log --mode immediate --silent
}

# Sets s3_address. The bucket and the keys are those in tests/server/support/cluster.rs.
start_s3() {
  local port part options=()
  port=$(free_ports 8)
  s3_folder=$(mktemp -d)
  s3_address=http://127.0.0.1:$port
  s3_files=("$s3_folder")
  for part in s3 master volume filer; do
    options+=("-$part.port=$((port++))" "-$part.port.grpc=$((port++))")
    s3_files+=("/tmp/seaweedfs-$part-grpc-$((port - 1)).sock")
  done
  echo '{"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List"],
    "credentials": [{"accessKey": "test", "secretKey": "test-secret"}]}]}' >"$s3_folder/keys.json"
  weed server -dir="$s3_folder" -ip=127.0.0.1 -ip.bind=127.0.0.1 "${options[@]}" -master.telemetry=false \
    -master.volumeSizeLimitMB=64 -volume.max=32 -filer.localSocket="$s3_folder/filer.sock" \
    -s3 -s3.config="$s3_folder/keys.json" -s3.port.iceberg=0 -s3.localSocket="$s3_folder/s3.sock" &>"$s3_folder/log" &
  s3_process=$!
  for _ in {1..120}; do
    s3_put hopwire || true
    s3_put hopwire/ready && return
    sleep 0.5
  done
  fail "SeaweedFS did not start: $(tail "$s3_folder/log")"
}

s3_put() {
  curl --silent --fail --output /dev/null --noproxy '*' --max-time 10 --request PUT --user test:test-secret \
    --aws-sigv4 aws:amz:us-east-1:s3 --header 'x-amz-content-sha256: UNSIGNED-PAYLOAD' "$s3_address/$1"
}

stop_services() {
  if [[ -n ${s3_process:-} ]]; then
    # It takes many seconds to stop politely, and holds nothing of worth.
    { kill -KILL "$s3_process" && wait "$s3_process"; } 2>/dev/null || true
    rm -rf "${s3_files[@]}"
  fi
  if [[ -n ${postgres_folder:-} ]]; then
    as_postgres pg_ctl stop --pgdata data --mode immediate --silent || true
    rm -rf "$postgres_folder"
  fi
  s3_process='' postgres_folder=''
}
