/*
 * The scan and the inbox, with msgpack-c as the judge of where an object ends.
 */
#include "protocol/inbox.h"
#include "protocol/pack.h"

#include <criterion/criterion.h>
#include <string.h>

#define BYTES(text) (const uint8_t *)(text), sizeof(text) - 1

static const ScanLimits small = {.bytes = 100, .depth = 3, .objects = 10};

static ScanStatus scan_whole(const uint8_t *data, size_t size, const ScanLimits *limits)
{
    Scan scan;
    scan_start(&scan);
    return scan_resume(&scan, data, size, limits);
}

static void feed(Inbox *inbox, const uint8_t *data, size_t size)
{
    size_t room;
    uint8_t *space = inbox_space(inbox, &room);
    cr_assert(space && room >= size);
    memcpy(space, data, size);
    inbox_fill(inbox, size);
}

Test(scan, ends_where_msgpack_does_for_every_tag_and_every_cut)
{
    for (unsigned tag = 0; tag <= UINT8_MAX; tag++)
        for (size_t last_length_byte = 1; last_length_byte <= 4; last_length_byte *= 2) {
            uint8_t data[64] = {(uint8_t)tag};
            data[last_length_byte] = 2;
            Scan scan;
            scan_start(&scan);

            size_t size = 0;
            ScanStatus status = SCAN_INCOMPLETE;
            while (status == SCAN_INCOMPLETE && size < sizeof data)
                status = scan_resume(&scan, data, ++size, &inbox_wide_limits);
            cr_assert_eq(status == SCAN_MALFORMED, tag == 0xc1, "tag %#x", tag);
            if (status != SCAN_COMPLETE) {
                cr_assert(tag == 0xc1 || (last_length_byte < 4 && scan.size + scan.pending > sizeof data), "%#x", tag);
                continue;
            }

            size_t end = 0;
            msgpack_unpacked unpacked;
            msgpack_unpacked_init(&unpacked);
            cr_assert_gt(msgpack_unpack_next(&unpacked, (const char *)data, sizeof data, &end), 0, "tag %#x", tag);
            cr_assert(end == size && end == scan.size, "tag %#x: %zu bytes, not %zu", tag, size, end);
            msgpack_unpacked_destroy(&unpacked);
        }
}

Test(scan, refuses_on_the_header_alone)
{
    cr_assert_eq(scan_whole(BYTES("\xdd\xff\xff\xff\xff"), &small), SCAN_TOO_MANY);
    cr_assert_eq(scan_whole(BYTES("\xdf\xff\xff\xff\xff"), &small), SCAN_TOO_MANY);
    cr_assert_eq(scan_whole(BYTES("\x91\xc6\xff\xff\xff\xff"), &small), SCAN_TOO_LARGE);
}

Test(scan, allows_each_limit_and_not_one_more)
{
    cr_assert_eq(scan_whole(BYTES("\xc4\x62"), &small), SCAN_INCOMPLETE);
    cr_assert_eq(scan_whole(BYTES("\xc4\x63"), &small), SCAN_TOO_LARGE);
    cr_assert_eq(scan_whole(BYTES("\x99"), &small), SCAN_INCOMPLETE);
    cr_assert_eq(scan_whole(BYTES("\x9a"), &small), SCAN_TOO_MANY);
    cr_assert_eq(scan_whole(BYTES("\x92\x91\x90\x91\x91\x01"), &small), SCAN_COMPLETE);
    cr_assert_eq(scan_whole(BYTES("\x92\x91\x90\x91\x91\x90"), &small), SCAN_TOO_DEEP);
}

Test(inbox, decodes_the_deepest_message_that_the_scan_allows)
{
    uint8_t data[SCAN_MAX_DEPTH + 1] = {0};
    memset(data, 0x91, SCAN_MAX_DEPTH);
    Inbox inbox;
    InboxMessage message;
    RpcError error;

    inbox_init(&inbox, &inbox_wide_limits);
    feed(&inbox, data, sizeof data);
    cr_assert_eq(inbox_next(&inbox, &message, &error), INBOX_MESSAGE);
    inbox_free(&inbox);
}

Test(inbox, finds_the_messages_around_a_refused_one_however_the_stream_is_cut)
{
    static const uint8_t stream[] = "\x91\x07"
                                    "\x92\x91\x91\x91\xa3xyz\xc4\x02\x91\x01"
                                    "\x91\x09";

    for (size_t piece = 1; piece < sizeof stream; piece++) {
        Inbox inbox;
        uint64_t seen = 0;
        inbox_init(&inbox, &small);

        for (size_t at = 0; at < sizeof stream - 1; at += piece) {
            InboxMessage message;
            RpcError error;
            feed(&inbox, stream + at, at + piece < sizeof stream ? piece : sizeof stream - 1 - at);
            for (InboxStatus status; (status = inbox_next(&inbox, &message, &error)) != INBOX_WAITING;) {
                cr_assert_neq(status, INBOX_BROKEN, "pieces of %zu", piece);
                seen = seen * 10 + (status == INBOX_MESSAGE ? message.object.via.array.ptr->via.u64 : 0);
            }
        }
        cr_assert_eq(seen, 709, "pieces of %zu", piece);
        inbox_free(&inbox);
    }
}

Test(inbox, does_not_keep_a_refused_message)
{
    static const uint8_t filler[8192];
    Inbox inbox;
    InboxMessage message;
    RpcError error;

    inbox_init(&inbox, &small);
    feed(&inbox, BYTES("\x91\xc6\x7f\xff\xff\xff"));
    cr_assert_eq(inbox_next(&inbox, &message, &error), INBOX_REFUSED);
    cr_assert(error.code == RPC_LIMIT && strstr(error.message, "max-message-size"));

    size_t capacity = inbox.buffer.capacity;
    for (int i = 0; i < 1000; i++) {
        feed(&inbox, filler, sizeof filler);
        cr_assert_eq(inbox_next(&inbox, &message, &error), INBOX_WAITING);
    }
    cr_assert_eq(inbox.buffer.capacity, capacity);
    inbox_free(&inbox);
}
