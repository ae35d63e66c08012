#include "server/record/message_numbers.h"

#include "base/hash_table.h"
#include "protocol/framing.h"

enum { FLOAT_32 = 0xca, FLOAT_64 = 0xcb };

// What is known of a value from those that hold it.
typedef struct Place {
    NumbersVisitor visit;
    void *context;
    uint64_t column;
    bool continues;
    bool of_rows;   // its `position` is a column
    bool positions; // it is that, or a part of it
} Place;

static const uint8_t *skip(const uint8_t *at) {
    for (uint64_t left = 1; left; left--) {
        const Token token = token_at(at);
        left += token.values;
        at += token.size;
    }
    return at;
}

// The entries of a map that say what its others are.
typedef struct Facts {
    Text dtype, data, id;
    bool continues, chooses_rows;
} Facts;

static Facts facts_of(const uint8_t *at, uint64_t entries) {
    Facts facts = {0};
    for (; entries; entries--) {
        const Text key = token_at(at).bytes;
        const Token value = token_at(at = skip(at));
        if (text_is(key, "dtype") || text_is(key, "type"))
            facts.dtype = value.bytes;
        else if (text_is(key, "data"))
            facts.data = value.bytes;
        else if (text_is(key, "id") && !value.values)
            facts.id = value.bytes.size ? value.bytes : (Text){(const char *)at, value.size};
        else if (text_is(key, "part") && value.values)
            facts.continues = at[value.size] != 0;
        else
            facts.chooses_rows |=
                text_is(key, "indices") || text_is(key, "keys") || text_is(key, "offset");
        at = entries > 1 ? skip(at) : at;
    }
    return facts;
}

static void visit_typed(const Facts *facts, Place place) {
    const char *end = facts->dtype.data + facts->dtype.size;
    const bool floats = end[-2] == 'f' && facts->dtype.data[0] != '>';
    place.visit(place.context, &(FoundNumbers){.data = (const uint8_t *)facts->data.data,
                                               .size = facts->data.size,
                                               .number_size = end[-1] == '8' ? 8 : 4,
                                               .typed = true,
                                               .positions = place.positions && floats,
                                               .column = place.column,
                                               .continues = place.continues});
}

// Returns what follows the value.
// NOLINTNEXTLINE(misc-no-recursion): a message is at most LIMIT_DEPTH deep
static const uint8_t *walk(const uint8_t *at, Place place) {
    const Token token = token_at(at);
    if (place.positions && (*at == FLOAT_32 || *at == FLOAT_64))
        place.visit(place.context,
                    &(FoundNumbers){at + 1, token.size - 1, token.size - 1, .positions = true});
    const Facts facts = token.is_map ? facts_of(at + token.size, token.values / 2) : (Facts){0};
    if (facts.dtype.size >= 2 && facts.data.size) {
        visit_typed(&facts, place);
        return skip(at);
    }
    if (facts.id.size) {
        place.column = hash_bytes(facts.chooses_rows, facts.id.data, facts.id.size);
        place.continues = facts.continues;
    }
    at += token.size;
    for (uint64_t i = 0; i < token.values; i += 1 + token.is_map) {
        Place inner = place;
        if (token.is_map) {
            const Text key = token_at(at).bytes;
            inner.column = hash_bytes(place.column, key.data, key.size);
            inner.of_rows = text_is(key, "sprites") || text_is(key, "trail");
            inner.positions = place.of_rows && text_is(key, "position");
            at = skip(at);
        }
        at = walk(at, inner);
    }
    return at;
}

void message_visit_numbers(const uint8_t *message, NumbersVisitor visit, void *context) {
    walk(message, (Place){.visit = visit, .context = context});
}
