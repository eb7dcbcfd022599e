# Searches a cluster through a node's socket: python3 search.py HOST:PORT QUERY
import hmac, json, os, socket, sys

address, query = sys.argv[1:]
host, port = address.rsplit(":", 1)
secret = os.environ["SLUICE_CLUSTER_SECRET"].strip().encode()
connection = socket.create_connection((host, int(port)))
reader = connection.makefile("rb")

hello = b"SLCB\x01" + os.urandom(32)
connection.sendall(hello)
theirs = reader.read(37)
if theirs[:5] != hello[:5]:
    sys.exit("this is no node, or one of another version")
counts = {b"client": 0, b"server": 0}


def tag(sender, data):
    key = hmac.digest(secret, sender + hello + theirs, "sha256")
    count = counts[sender].to_bytes(8, "big")
    counts[sender] += 1
    return hmac.digest(key, count + data, "sha256")


def send(data):
    connection.sendall(data + tag(b"client", data))


def receive(size):
    data = reader.read(size)
    if not hmac.compare_digest(reader.read(32), tag(b"server", data)):
        sys.exit("the secret is wrong, or the connection broke")
    return data


send(b"")
receive(0)
body = json.dumps({"id": 1, "type": "search", "query": query}).encode()
send(len(body).to_bytes(4, "big"))
send(body)
print(receive(int.from_bytes(receive(4), "big")).decode())
