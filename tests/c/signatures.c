// `signatures FILE`, where the file has the vectors.

#include <inttypes.h>

#include "json_line.h"
#include "support.h"

static void check_vector(cJSON *vector, char *line, int *valid, int *invalid) {
    sig_str tool = json_line_text(vector, line, "tool"), args = json_line_text(vector, line, "args");
    uint64_t signature;
    sig_text *canonical;
    if (cJSON_HasObjectItem(vector, "invalid")) {
        FAILS(INVALID_JSON, sig_signature(tool, args, &signature, NULL));
        FAILS(INVALID_JSON, sig_canonical(args, &canonical, NULL));
        ++*invalid;
        return;
    }
    char hex[17];
    OK(sig_signature(tool, args, &signature, NULL));
    snprintf(hex, sizeof hex, "%016" PRIx64, signature);
    CHECK_STR(json_line_text(vector, line, "signature"), hex);
    OK(sig_canonical(args, &canonical, NULL));
    CHECK_STR(json_line_text(vector, line, "canonical"), sig_text_str(canonical).ptr);
    sig_text_free(canonical);
    ++*valid;
}

static void the_vectors_pass(const char *path) {
    FILE *file = fopen(path, "r");
    char *line = NULL;
    size_t capacity = 0;
    int valid = 0, invalid = 0;
    CHECK(file);
    while (getline(&line, &capacity, file) > 0) {
        cJSON *vector = json_line_parse(line);
        CHECK(vector);
        check_vector(vector, line, &valid, &invalid);
        cJSON_Delete(vector);
    }
    CHECK(valid >= 33 && invalid >= 8);
    free(line);
    fclose(file);
}

static void a_batch_is_in_call_order_and_an_error_says_where(void) {
    uint64_t batch[2], single;
    OK(sig_signatures(CALLS(CALL("a", "1"), CALL("b", "[2]")), batch, NULL));
    OK(sig_signature(S("b"), S("[ 2.0 ]"), &single, NULL));
    CHECK(batch[1] == single && batch[0] != single);

    sig_error *error;
    FAILS(INVALID_JSON, sig_signatures(CALLS(CALL("a", "1"), CALL("b", "[1,?]")), batch, &error));
    CHECK_EQ(sig_error_index(error), 1);
    CHECK_EQ(sig_error_offset(error), 3);
    sig_error_free(error);
    OK(sig_signatures(NULL, 0, NULL, NULL));
}

static void arguments_past_a_limit_are_refused(void) {
    char deep[2 * 129];
    uint64_t signature;
    memset(deep, '[', 129);
    memset(deep + 129, ']', 129);
    OK(sig_signature(S("t"), sig_bytes(deep + 1, sizeof deep - 2), &signature, NULL));
    FAILS(LIMIT, sig_signature(S("t"), sig_bytes(deep, sizeof deep), &signature, NULL));
}

static void colliding_calls_are_not_merged(void) {
    sig_call calls[] = {
        CALL("read_file", "{\"path\":\"logs/aaaaaaaa/archive/2026/december/xbbbbbbbb\"}"),
        CALL("read_file", "{\"path\":\"logs/hrfqFXZb/archive/2026/december/xMCdzsjOk\"}"),
        CALL("read_file", "{ \"path\": \"logs/hrfqFXZb/archive/2026/december/xMCdzsjOk\" }"),
    };
    uint64_t signatures[3];
    size_t first[3];
    OK(sig_signatures(calls, 3, signatures, NULL));
    OK(sig_dedup(calls, 3, first, NULL));
    CHECK(signatures[0] == signatures[1]);
    CHECK(first[0] == 0 && first[1] == 1 && first[2] == 1);
}

static void calls_compare_by_their_canonical_form(void) {
    bool equal;
    OK(sig_equivalent(S(""), S("{ }"), &equal, NULL));
    CHECK(equal);
    OK(sig_equivalent(S("not json"), S("not  json"), &equal, NULL));
    CHECK(!equal);

    sig_list *loops;
    OK(sig_detect_loops(CALLS(CALL("a", "1"), CALL("b", "2"), CALL("b", "2.0"), CALL("a", "1")), 2, &loops, NULL));
    CHECK_NAMES(loops, "b a");

    sig_call one = CALL("t", "{\"a\":1,\"b\":2}"), near = CALL("t", "{\"a\":1,\"b\":3}"), other = CALL("u", "{}");
    double score;
    OK(sig_similarity(&one, &one, &score, NULL));
    CHECK_EQ(score, 1);
    OK(sig_similarity(&one, &near, &score, NULL));
    CHECK(score > 0 && score < 1);
    OK(sig_similarity(&one, &other, &score, NULL));
    CHECK_EQ(score, 0);
}

int main(int argc, char **argv) {
    CHECK_EQ(argc, 2);
    the_vectors_pass(argv[1]);
    a_batch_is_in_call_order_and_an_error_says_where();
    arguments_past_a_limit_are_refused();
    colliding_calls_are_not_merged();
    calls_compare_by_their_canonical_form();
}
