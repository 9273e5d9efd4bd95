#include "tests/codegen/emit.h"

#include <criterion/criterion.h>
#include <regex.h>
#include <stdlib.h>

Bytes emit_text(Bytes module, CodegenRequest request, const CodegenSpec *specs, size_t spec_count)
{
    CodegenStage stage = {module.data, module.size, .specs = specs, .spec_count = spec_count};
    request.target = request.target ? request.target : "gfx1030";
    request.stages = &stage;
    request.stage_count = 1;
    request.debug.validate = true;
    Codegen *codegen = codegen_create();
    CodegenResult result;
    cr_assert_eq(codegen_compile(codegen, &request, &result), CODEGEN_OK, "%s", result.message);
    Bytes text = {0};
    bytes_append(&text, result.data, result.size);
    codegen_destroy(codegen);
    return text;
}

void expect_lines(Bytes text, const char *const *patterns)
{
    for (; *patterns; patterns++) {
        regex_t regex;
        bool is_wanted = **patterns != '!';
        cr_assert_eq(regcomp(&regex, *patterns + !is_wanted, REG_EXTENDED | REG_NOSUB | REG_NEWLINE), 0, "%s",
                     *patterns);
        cr_expect_eq(regexec(&regex, text.data, 0, NULL, 0) == 0, is_wanted, "%s in\n%s", *patterns, text.data);
        regfree(&regex);
    }
    free(text.data);
}
