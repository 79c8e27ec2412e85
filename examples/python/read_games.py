"""Reads a run's game records from a coordinator or a store, over gRPC.

Needs grpcio and grpcio-tools. A failure is a grpc.RpcError with Agon's message.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import grpc

# gRPC compiles the .proto files as it imports them.
sys.path.append(str(Path(__file__).resolve().parents[2] / "proto"))
messages, services = grpc.protos_and_services("agon/v1/replay_store.proto")


def read_games(channel: grpc.Channel, run_id: str, trial: int, token: str) -> Iterator[Any]:
    """Yields each GameRecord of records.proto, in id order."""
    store = services.ReplayStoreServiceStub(channel)
    request = messages.ListGamesRequest(run_id=run_id, trial=trial)
    headers = [("authorization", f"Bearer {token}")] if token else []
    while True:
        page = store.ListGames(request, metadata=headers, timeout=60)
        yield from page.games
        if not page.HasField("next_id"):
            return
        request.first_id = page.next_id


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address", help="HOST:PORT")
    parser.add_argument("run_id")
    parser.add_argument("--trial", type=int, default=0, help="counts the run's seeds from 0")
    parser.add_argument("--token-file", type=Path)
    args = parser.parse_args()
    token = args.token_file.read_text().strip() if args.token_file else ""
    options = [("grpc.max_receive_message_length", 64 << 20), ("grpc.enable_http_proxy", 0)]
    with grpc.insecure_channel(args.address, options) as channel:
        for game in read_games(channel, args.run_id, args.trial, token):
            print(json.dumps({"id": game.id, "outcome": game.outcome, "actions": [*game.actions]}))


if __name__ == "__main__":
    main()
