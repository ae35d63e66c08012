// Finds a sprite's records, and reads its rows from the columns, which lie as they were sent.
#include "batch.glsl"
#include "soft_double.glsl"

// In place of the table, for a batch of one item, or of one span.
uniform uvec4 item_texels[TEXELS_ItemRecord], span_texels[TEXELS_SpanRecord];
uniform uvec4 block_texels[TEXELS_BlockRecord], timing_texels[TEXELS_TimingRecord];

// The column cache; see PageLayout in renderer/gl/buffer_cache.h. GLSL 3.30 indexes samplers by
// constants alone, so source_create() lists the pages in EACH_PAGE(X).
uniform usamplerBuffer pages[PAGE_COUNT];
uniform int texel_shift, address_shift;

ItemRecord item;
SpanRecord span;
BlockRecord block;
int block_address;

// A sprite's ID is its span's place in the batch, and below that its own place in the span.
int sprite_id(int span_place, int element) {
    return span_place * BLOCK_ROWS + element;
}

// `sprite` counts through the batch.
int find_sprite(int sprite) {
    int low = 0, start = 0;
    for (int count = TABLE ? batch.span_count : 0; count > 1; count -= count >> 1) {
        int middle = low + (count >> 1);
        uvec4 texel = texelFetch(table, (batch.first_span + middle) * TEXELS_SpanRecord);
        int middle_start = int(texel.x - batch.first_sprite);
        if (middle_start <= sprite) {
            low = middle;
            start = middle_start;
        }
    }
    return sprite_id(low, sprite - start);
}

#define ITEM_TEXEL(i) (ITEMS ? TABLE_TEXEL(i) : item_texels[i])
#define TIMING_TEXEL(i) (ITEMS ? TABLE_TEXEL(i) : timing_texels[i])
#define SPAN_TEXEL(i) (TABLE ? TABLE_TEXEL(i) : span_texels[i])
#define BLOCK_TEXEL(i) (TABLE ? TABLE_TEXEL(i) : block_texels[i])

void read_block(int address) {
    block_address = address;
    READ_BlockRecord(block, BLOCK_TEXEL)
}

void read_span(int span_place) {
    int address = (batch.first_span + span_place) * TEXELS_SpanRecord;
    READ_SpanRecord(span, SPAN_TEXEL)
    address = span.item;
    READ_ItemRecord(item, ITEM_TEXEL)
    read_block(span.block);
}

// Reads its span, and returns its place in that.
int read_sprite(int id) {
    read_span(int(uint(id) / uint(BLOCK_ROWS)));
    return id & (BLOCK_ROWS - 1);
}

// The word that lies `index` words past an address. An address counts units of 2^address_shift
// words, so that 30 bits span the cache, however large it is.
uint column_word(int address, int index) {
#if WITH_PAGES
    int unit_bits = batch.page_shift - address_shift, page = address >> unit_bits;
    uint offset = (uint(address - (page << unit_bits)) << address_shift) + uint(index);
    page += int(offset >> batch.page_shift);
    offset &= (1u << batch.page_shift) - 1u;
    int place = int(offset >> texel_shift);
    uint lane = offset & ((1u << texel_shift) - 1u);
    uvec4 texel = uvec4(0);
#define FROM_PAGE(i) if (page == i) texel = texelFetch(pages[i], place);
    EACH_PAGE(FROM_PAGE)
    uvec2 pair = lane < 2u ? texel.xy : texel.zw;
    return (lane & 1u) == 0u ? pair.x : pair.y;
#else
    return texelFetch(pages[0], address + index).x;
#endif
}

// A source is a chunk's address, and below that its Storage.
int source_address(uint source) {
    return int(source >> STORAGE_BITS);
}

int source_storage(uint source) {
    return int(source) & ((1 << STORAGE_BITS) - 1);
}

bool source_exists(uint source) {
    return source_storage(source) != STORAGE_NONE;
}

// A chunk's number at an index, as a double. Without a chunk it is `absent`.
uvec2 read_double(uint source, int index, uvec2 absent) {
    int storage = source_storage(source);
    int words = (1 << storage) >> 1;
    int address = source_address(source), first = index * words;
    uvec2 pair = uvec2(column_word(address, first),
                       column_word(address, first + (words > 1 ? 1 : 0)));
    return storage == STORAGE_NONE ? absent : words == 1 ? double_of_float(pair.x) : pair;
}

// The same as a float, with its exponent raised by `shift`.
float read_float(uint source, int index, int shift) {
    return float_of_double(read_double(source, index, uvec2(0)), shift);
}

// For a column that is always of one word a number.
uint read_word(uint source, int index) {
    return column_word(source_address(source), index);
}

// A row of three. `finite` is cleared unless they all are.
Wide read_vector(uint source, int row, inout bool finite) {
    uvec2 x = read_double(source, 3 * row, uvec2(0));
    uvec2 y = read_double(source, 3 * row + 1, uvec2(0));
    uvec2 z = read_double(source, 3 * row + 2, uvec2(0));
    finite = finite && double_is_finite(x) && double_is_finite(y) && double_is_finite(z);
    return wide(x, y, z);
}
