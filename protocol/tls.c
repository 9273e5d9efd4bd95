/*
 * OpenSSL's set-up. Its own socket BIO writes in a way that raises SIGPIPE, which a library must not, so here is ours.
 */
#include "protocol/tls.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>

struct TlsContext {
    SSL_CTX *ssl;
    BIO_METHOD *socket_method;
    TlsRole role;
};

struct Tls {
    SSL *ssl;
    int socket;
    int socket_error;
    bool ended;
    char problem[160];
};

static int note_transfer(BIO *bio, ssize_t count, int direction)
{
    BIO_clear_retry_flags(bio);
    if (count < 0 && (errno == EAGAIN || errno == EINTR))
        BIO_set_flags(bio, BIO_FLAGS_SHOULD_RETRY | direction);
    ((Tls *)BIO_get_data(bio))->socket_error = count < 0 ? errno : 0;
    return (int)count;
}

static int socket_write(BIO *bio, const char *data, int size)
{
    const Tls *tls = BIO_get_data(bio);
    return note_transfer(bio, send(tls->socket, data, (size_t)size, MSG_NOSIGNAL), BIO_FLAGS_WRITE);
}

static int socket_read(BIO *bio, char *data, int size)
{
    Tls *tls = BIO_get_data(bio);
    ssize_t count = recv(tls->socket, data, (size_t)size, 0);
    tls->ended = count == 0;
    return note_transfer(bio, count, BIO_FLAGS_READ);
}

static long socket_control(BIO *bio, int command, long number, void *pointer)
{
    (void)number;
    (void)pointer;
    return command == BIO_CTRL_FLUSH || (command == BIO_CTRL_EOF && ((const Tls *)BIO_get_data(bio))->ended);
}

/* The first error is the cause, and the rest are its callers'. */
static const char *take_reason(void)
{
    unsigned long code = ERR_get_error();
    const char *reason = ERR_SYSTEM_ERROR(code) ? strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    ERR_clear_error();
    return reason ? reason : "an unknown error";
}

static bool check_loaded(int outcome, const char *what, const char *path, RpcError *error)
{
    return outcome == 1 ||
           RPC_FAIL(error, RPC_INVALID_REQUEST, "cannot use %s as the TLS %s: %s", path, what, take_reason());
}

static bool load_files(SSL_CTX *ssl, const TlsFiles *files, RpcError *error)
{
    if (!files->certificate || !files->key || !files->authority)
        return RPC_FAIL(error, RPC_INVALID_REQUEST,
                        "TLS needs a certificate, its key and an authority (tls-cert, tls-key and tls-ca)");
    /* An empty passphrase, lest OpenSSL ask the terminal for one. */
    SSL_CTX_set_default_passwd_cb_userdata(ssl, "");
    return check_loaded(SSL_CTX_use_certificate_chain_file(ssl, files->certificate), "certificate", files->certificate,
                        error) &&
           check_loaded(SSL_CTX_use_PrivateKey_file(ssl, files->key, SSL_FILETYPE_PEM), "key", files->key, error) &&
           check_loaded(SSL_CTX_check_private_key(ssl), "key", files->key, error) &&
           check_loaded(SSL_CTX_load_verify_file(ssl, files->authority), "authority", files->authority, error);
}

static bool configure(TlsContext *context, const TlsFiles *files, RpcError *error)
{
    SSL_CTX *ssl = context->ssl = SSL_CTX_new(context->role == TLS_SERVER ? TLS_server_method() : TLS_client_method());
    context->socket_method = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "shaderd socket");
    if (!ssl || !context->socket_method || !SSL_CTX_set_min_proto_version(ssl, TLS1_3_VERSION))
        return RPC_FAIL(error, RPC_INTERNAL, "cannot set up TLS 1.3: %s", take_reason());
    BIO_meth_set_write(context->socket_method, socket_write);
    BIO_meth_set_read(context->socket_method, socket_read);
    BIO_meth_set_ctrl(context->socket_method, socket_control);

    SSL_CTX_set_verify(ssl, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, NULL);
    /* A resumed session would not show its certificate again. */
    SSL_CTX_set_num_tickets(ssl, 0);
    SSL_CTX_set_session_cache_mode(ssl, SSL_SESS_CACHE_OFF);
    /* Messages carry their own lengths, so a cut stream cannot pass for a whole one. */
    SSL_CTX_set_options(ssl, SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_mode(ssl, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    SSL_CTX_set_mode(ssl, SSL_MODE_RELEASE_BUFFERS);
    return load_files(ssl, files, error);
}

TlsContext *tls_context_create(TlsRole role, const TlsFiles *files, RpcError *error)
{
    TlsContext *context = calloc(1, sizeof *context);
    if (!context) {
        rpc_set_error(error, RPC_INTERNAL, "out of memory");
        return NULL;
    }
    context->role = role;
    ERR_clear_error();
    if (configure(context, files, error))
        return context;
    tls_context_destroy(context);
    return NULL;
}

void tls_context_destroy(TlsContext *context)
{
    if (!context)
        return;
    SSL_CTX_free(context->ssl);
    BIO_meth_free(context->socket_method);
    free(context);
}

static bool expect_host(SSL *ssl, const char *host)
{
    return X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), host) ||
           (*host && SSL_set1_host(ssl, host) && SSL_set_tlsext_host_name(ssl, host));
}

Tls *tls_create(TlsContext *context, int socket, const char *host)
{
    Tls *tls = calloc(1, sizeof *tls);
    if (!tls)
        return NULL;
    tls->socket = socket;
    tls->ssl = SSL_new(context->ssl);
    bool ready = tls->ssl && (context->role == TLS_SERVER || expect_host(tls->ssl, host));
    BIO *bio = ready ? BIO_new(context->socket_method) : NULL;
    if (!bio) {
        tls_destroy(tls);
        return NULL;
    }

    BIO_set_data(bio, tls);
    BIO_set_init(bio, 1);
    SSL_set_bio(tls->ssl, bio, bio);
    (context->role == TLS_SERVER ? SSL_set_accept_state : SSL_set_connect_state)(tls->ssl);
    return tls;
}

void tls_destroy(Tls *tls)
{
    if (tls)
        SSL_free(tls->ssl);
    free(tls);
}

/* For a call that did not succeed. Sets errno, to 0 at the end of the stream. */
static TlsStatus explain(Tls *tls, int outcome)
{
    int kind = SSL_get_error(tls->ssl, outcome);
    long verdict = SSL_get_verify_result(tls->ssl);
    int cause = kind == SSL_ERROR_SSL ? EPROTO : kind == SSL_ERROR_ZERO_RETURN ? 0 : tls->socket_error;

    if (kind == SSL_ERROR_WANT_READ || kind == SSL_ERROR_WANT_WRITE) {
        errno = cause == EINTR ? EINTR : EAGAIN;
        return kind == SSL_ERROR_WANT_READ ? TLS_WANTS_READ : TLS_WANTS_WRITE;
    }
    if (verdict != X509_V_OK)
        snprintf(tls->problem, sizeof tls->problem, "the peer's certificate is not valid: %s",
                 X509_verify_cert_error_string(verdict));
    else if (cause == EPROTO)
        snprintf(tls->problem, sizeof tls->problem, "%s", take_reason());
    else
        snprintf(tls->problem, sizeof tls->problem, "%s", cause ? strerror(cause) : "the peer closed the connection");
    ERR_clear_error();
    errno = cause;
    return TLS_FAILED;
}

TlsStatus tls_handshake(Tls *tls)
{
    ERR_clear_error();
    int outcome = SSL_do_handshake(tls->ssl);
    return outcome == 1 ? TLS_DONE : explain(tls, outcome);
}

ssize_t tls_send(Tls *tls, const void *data, size_t size)
{
    size_t count;
    ERR_clear_error();
    if (SSL_write_ex(tls->ssl, data, size, &count))
        return (ssize_t)count;
    explain(tls, 0);
    if (errno == 0)
        errno = EPIPE;
    return -1;
}

ssize_t tls_receive(Tls *tls, void *data, size_t size)
{
    size_t count;
    ERR_clear_error();
    if (SSL_read_ex(tls->ssl, data, size, &count))
        return (ssize_t)count;
    explain(tls, 0);
    return errno == 0 ? 0 : -1;
}

void tls_finish(Tls *tls)
{
    SSL_shutdown(tls->ssl);
    ERR_clear_error();
}

const char *tls_problem(const Tls *tls)
{
    return tls->problem;
}

int64_t tls_peer_expiry(const Tls *tls)
{
    STACK_OF(X509) *chain = SSL_get0_verified_chain(tls->ssl);
    int64_t earliest = INT64_MAX;
    struct tm expiry;

    for (int i = 0; i < sk_X509_num(chain); i++)
        if (ASN1_TIME_to_tm(X509_get0_notAfter(sk_X509_value(chain, i)), &expiry) && timegm(&expiry) < earliest)
            earliest = timegm(&expiry);
    return earliest;
}
