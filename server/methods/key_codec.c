#include "server/methods/key_codec.h"

#include "base/color.h"

static void store_numbers(void *holder, Member member, const double *numbers) {
    void *at = member_at(holder, member);
    if (member.type == MEMBER_COLOR)
        *(uint32_t *)at = color_pack(numbers);
    for (int i = 0; member.type == MEMBER_DOUBLES && i < member_count(member); i++)
        ((double *)at)[i] = numbers[i];
    for (int i = 0; member.type == MEMBER_INTS && i < member_count(member); i++)
        ((int *)at)[i] = (int)numbers[i];
}

void member_store(void *holder, Member member, const Arg *arg) {
    if (!member_is_block(member)) {
        store_numbers(holder, member, arg->number);
        return;
    }
    mem_release(*member_block(holder, member));
    *member_block(holder, member) = mem_retain(arg->prepared);
}

void members_store(void *holder, const Member *members, const Arg *map) {
    for (uint64_t sent = map->sent; sent;) {
        int key = next_key(&sent);
        member_store(holder, members[key], &map->keys[key]);
    }
}

void members_store_defaults(void *holder, const Member *members, const Key *keys) {
    for (size_t key = 0; keys[key].name; key++)
        store_numbers(holder, members[key], keys[key].fallback);
}

static void write_part(MsgpackWriter *writer, double value, const Key *key) {
    if (key->type == KEY_CHOICE)
        write_string(writer, key->choices[(int)value]);
    else if (key->type == KEY_BOOL || key->type == KEY_FLAG)
        write_bool(writer, value != 0);
    else if (isinf(value))
        write_nil(writer);
    else if (key->whole && value < 0x1p62)
        write_int(writer, (int64_t)value);
    else
        write_number(writer, value);
}

void write_texts(MsgpackWriter *writer, const StringTable *texts, size_t first, size_t count) {
    write_array(writer, count);
    for (size_t i = 0; i < count; i++)
        write_text(writer, texts_at(texts, first + i));
}

void member_write(MsgpackWriter *writer, const void *holder, Member member, const Key *key) {
    bool numbers = member.type == MEMBER_DOUBLES || member.type == MEMBER_INTS;
    const Text *text = member.type == MEMBER_TEXT ? *member_block(holder, member) : NULL;
    const StringTable *ids = key->type == KEY_IDS ? *member_block(holder, member) : NULL;
    if (text)
        write_text(writer, *text);
    else if (ids)
        write_texts(writer, ids, 0, ids->count);
    else if (!numbers)
        write_nil(writer);
    else if (member_count(member) > 1)
        write_array(writer, (size_t)member_count(member));
    for (int i = 0; numbers && i < member_count(member); i++)
        write_part(writer, member_number(holder, member, i), key);
}
