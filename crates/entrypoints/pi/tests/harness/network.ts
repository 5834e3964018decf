import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer as createHttpServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import { type AddressInfo, connect, type Server, type Socket } from "node:net";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { createServer as createTlsServer } from "node:tls";

import { output } from "./process.ts";
import type { Sandbox } from "./sandbox.ts";

/** Starts a server on loopback, which ends with the sandbox, and gives its host and port. */
export async function listen(box: Sandbox, server: Server): Promise<string> {
  const sockets: Socket[] = [];
  await once(server.on("connection", (socket) => sockets.push(socket)).listen(0, "127.0.0.1"), "listening");
  box.defer(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Serves the HTTP server at `origin` over TLS. `bundle` is the file of the new authority that signs its certificate. */
export async function behindTls(box: Sandbox, origin: string): Promise<{ endpoint: string; bundle: string }> {
  const folder = box.folder(`tls-${new URL(origin).port}`);
  const config = box.write(join(folder, "openssl.cnf"), "[req]\ndistinguished_name = name\n[name]\n");
  const certify = (name: string, ...options: string[]): Promise<string> => {
    const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", `${name}.key`];
    const certificate = ["-x509", "-days", "2", "-subj", `/CN=${name}`, "-out", `${name}.pem`];
    return output("openssl", ["req", "-config", config, ...key, ...certificate, ...options], box.place({ cwd: folder }));
  };
  await certify("authority", "-addext", "basicConstraints=critical,CA:TRUE");
  const use = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "extendedKeyUsage=serverAuth"];
  await certify("server", "-CA", "authority.pem", "-CAkey", "authority.key", ...use);
  const [key, cert] = ["server.key", "server.pem"].map((name) => readFileSync(join(folder, name)));
  const server = createTlsServer({ key, cert }, (client) => tunnel(client, new URL(origin).port));
  return { endpoint: `https://${await listen(box, server)}`, bundle: join(folder, "authority.pem") };
}

/** A proxy as `HTTP_PROXY` and `HTTPS_PROXY` name one. It reaches only loopback, and records each host and port that is asked for. */
export async function forwardProxy(box: Sandbox): Promise<{ url: string; hosts: Set<string> }> {
  const hosts = new Set<string>();
  const server = createHttpServer(({ method, url = "", headers }: IncomingMessage, response: ServerResponse) => {
    const { host, port, pathname, search } = new URL(url);
    hosts.add(host);
    const onward = request({ host: "127.0.0.1", port, method, path: pathname + search, headers, agent: false }, (reply) => {
      reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers));
    });
    response.req.pipe(onward.on("error", () => response.destroy()));
  });
  server.on("connect", ({ url = "" }, client) => {
    hosts.add(url);
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    tunnel(client, new URL(`http://${url}`).port);
  });
  return { url: `http://${await listen(box, server)}`, hosts };
}

function tunnel(client: Duplex, port: string): void {
  const server = connect(Number(port), "127.0.0.1").on("error", () => client.destroy());
  client.on("error", () => server.destroy()).on("close", () => server.destroy());
  client.pipe(server).pipe(client);
}
