/* Damaged code objects, and jobs that do not fit them. */
#include "tests/sim/suite/harness.h"

static void expect_rejected(Setup setup, const Object *object, const char *cause)
{
    Outcome outcome = run_object(setup, object);
    cr_expect(!outcome.finished && strstr(outcome.result.message, cause), "\"%s\", not \"%s\"", outcome.result.message,
              cause);
}

/* Sets the small number that follows a key of the note. */
static Object with_number(Object object, const char *key, uint8_t number)
{
    uint8_t *found = memmem(object.bytes, object.size, key, strlen(key));
    cr_assert_not_null(found);
    found[strlen(key)] = number;
    return object;
}

Test(loader, the_note_must_agree_with_the_descriptor_and_the_abi)
{
    static const struct {
        const char *key;
        uint8_t number;
        const char *cause;
    } changes[] = {
        {".vgpr_count", 33, ".vgpr_count is 33, but the descriptor allocates 32"},
        {".wavefront_size", 64, ".wavefront_size is 64"},
        {".group_segment_fixed_size", 4, ".group_segment_fixed_size is 4"},
        {".private_segment_fixed_size", 4, ".private_segment_fixed_size is 4"},
        {".kernarg_segment_size", 80, ".kernarg_segment_size is 80"},
        {"shaderd.abi", 2, "ABI version"},
        {".stride", 32, "wrong offset or stride"},
        {".offset", 16, "wrong offset or stride"},
    };
    Object object = assemble((Setup){0}, "");
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        Object changed = with_number(object, changes[i].key, changes[i].number);
        expect_rejected((Setup){0}, &changed, changes[i].cause);
    }
}

Test(loader, a_mode_that_is_not_modelled_is_refused)
{
    Object unordered = assemble((Setup){.directives = ".amdhsa_memory_ordered 0"}, "");
    expect_rejected((Setup){0}, &unordered, "ordered memory");
}

Test(loader, a_resource_must_fit_its_binding)
{
    uint32_t data[4] = {0};
    SimResource image = {
        .type = SIM_STORAGE_IMAGE, .data = data, .size = sizeof data, .image = {SIM_2D, 2, .height = 3}};
    SimResource buffer = {.type = SIM_STORAGE_BUFFER, .data = data, .size = sizeof data};
    Object object = assemble((Setup){.resource = &image}, "image_load v1, v[0:1], s[16:23] dmask:1 dim:2D");

    expect_rejected((Setup){.resource = &image}, &object, "does not match the image");
    expect_rejected((Setup){.resource = &buffer}, &object, "is a storage_image in the kernel");
    expect_rejected((Setup){0}, &object, "not an image descriptor");
}

Test(loader, damage_to_any_byte_gives_a_result_or_a_cause)
{
    Setup setup = {.budget = 100};
    Object object = assemble(setup, "put v0");
    size_t rejected = 0;

    for (size_t at = 0; at < object.size; at++) {
        Object damaged = object;
        damaged.bytes[at] ^= 1 << at % 8;
        Outcome outcome = run_object(setup, &damaged);
        cr_assert_eq(outcome.finished, outcome.result.message[0] == '\0', "byte %zu", at);
        rejected += !outcome.finished;
    }
    cr_expect_gt(rejected, 0);

    for (object.size = 0; object.size < 1024; object.size += 31)
        expect_rejected(setup, &object, "cut short");
}
