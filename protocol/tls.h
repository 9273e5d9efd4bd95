/*
 * TLS 1.3 on a socket, for both ends. Each end shows a certificate and checks the other's. Nothing here raises a
 * signal, and the socket may be blocking or not.
 */
#ifndef PROTOCOL_TLS_H
#define PROTOCOL_TLS_H

#include "protocol/error.h"

#include <stdint.h>
#include <sys/types.h>

enum { TLS_RECORD_SIZE = 16 << 10 };

/* Paths of PEM files. */
typedef struct {
    const char *certificate; /* this end's, followed by any intermediate ones */
    const char *key;         /* without a passphrase */
    const char *authority;   /* signs the other end's certificate; the system's authorities are not trusted */
} TlsFiles;

typedef enum { TLS_CLIENT, TLS_SERVER } TlsRole;
typedef enum { TLS_DONE, TLS_WANTS_READ, TLS_WANTS_WRITE, TLS_FAILED } TlsStatus;

typedef struct TlsContext TlsContext; /* threads may share one */
typedef struct Tls Tls;               /* serves one thread at a time */

/* Reads the files. Returns NULL on failure. */
TlsContext *tls_context_create(TlsRole role, const TlsFiles *files, RpcError *error);
void tls_context_destroy(TlsContext *context);

/*
 * Does no I/O, and leaves the socket the caller's to close. A client gives the name or IP address that the server's
 * certificate must have, and a server gives NULL. Returns NULL when out of memory.
 */
Tls *tls_create(TlsContext *context, int socket, const char *host);
void tls_destroy(Tls *tls);

/* A client is done before the server has judged its certificate, so a refusal shows in its first tls_receive. */
TlsStatus tls_handshake(Tls *tls);

/*
 * As send and recv, with the errno EPROTO for a fault that tls_problem explains. After EAGAIN, the next send must start
 * with the same bytes, though they may have moved. With room for TLS_RECORD_SIZE, a receive leaves nothing behind that
 * polling the socket would miss.
 */
ssize_t tls_send(Tls *tls, const void *data, size_t size);
ssize_t tls_receive(Tls *tls, void *data, size_t size);

/* Tells the peer that nothing more will come, if the socket has room. */
void tls_finish(Tls *tls);

/* The cause of the last TLS_FAILED or EPROTO. */
const char *tls_problem(const Tls *tls);

/* After the handshake: when the peer's certificate or one above it expires, in seconds since 1970. */
int64_t tls_peer_expiry(const Tls *tls);

#endif
