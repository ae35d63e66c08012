#include "renderer/gl/text_upload.h"

// The font counts generations of its own, so the kind of piece goes into each name.
typedef enum Piece { PIECE_CAPTIONS, PIECE_GLYPHS, PIECE_GLYPH_BITMAP } Piece;

static int32_t upload_piece(Uploader *uploader, Piece piece, uint64_t generation, const void *data,
                            size_t size) {
    uint64_t name = hash_bytes(generation, &piece, sizeof piece);
    return size ? upload_asset(uploader, name, data, size / sizeof(uint32_t)) : 0;
}

static void upload_captions(Uploader *uploader, const TextLayout *holder, int32_t places[2]) {
    places[0] = upload_piece(uploader, PIECE_CAPTIONS, holder->generation, holder->captions.items,
                             holder->captions.count * sizeof(TextBlock));
    places[1] = upload_piece(uploader, PIECE_GLYPHS, holder->generation, holder->glyphs.items,
                             holder->glyphs.count * sizeof(PlacedGlyph));
}

int32_t upload_text_layout(Uploader *uploader, const TextLayout *text_layout) {
    TextLayoutRecord record = {.ink = {text_layout->ink.left, text_layout->ink.top,
                                       text_layout->ink.right, text_layout->ink.bottom},
                               .first = (int32_t)text_layout->overflow.first};
    upload_captions(uploader, text_layout, record.own);
    if (text_layout->base)
        upload_captions(uploader, text_layout->base, record.base);
    int32_t address = upload_record(uploader, &record, sizeof record);
    for (size_t i = 0; i < text_layout->glyph_bitmaps.count; i++) {
        const GlyphBitmap *glyph_bitmap = text_layout->glyph_bitmaps.items[i];
        size_t size =
            offsetof(GlyphBitmap, coverage) - offsetof(GlyphBitmap, levels) + glyph_bitmap->size;
        Texel texel = {{(uint32_t)upload_piece(
            uploader, PIECE_GLYPH_BITMAP, glyph_bitmap->generation, glyph_bitmap->levels, size)}};
        upload_record(uploader, &texel, sizeof texel);
    }
    return address;
}
