#include "renderer/gl/text_upload.h"

// The font counts generations of its own, so the kind of piece goes into each name.
typedef enum Piece { PIECE_CAPTIONS, PIECE_GLYPHS, PIECE_GLYPH_BITMAP } Piece;

static int32_t upload_piece(Uploader *uploader, Piece piece, uint64_t generation, const void *data,
                            size_t size) {
    uint64_t name = hash_bytes(generation, &piece, sizeof piece);
    return size ? upload_asset(uploader, name, data, size / sizeof(uint32_t)) : 0;
}

int32_t upload_text_layout(Uploader *uploader, const TextLayout *text_layout) {
    TextLayoutRecord record = {
        .captions = upload_piece(uploader, PIECE_CAPTIONS, text_layout->generation,
                                 text_layout->captions.items,
                                 text_layout->captions.count * sizeof(TextBlock)),
        .glyphs =
            upload_piece(uploader, PIECE_GLYPHS, text_layout->generation, text_layout->glyphs.items,
                         text_layout->glyphs.count * sizeof(PlacedGlyph)),
        .ink = {text_layout->ink.left, text_layout->ink.top, text_layout->ink.right,
                text_layout->ink.bottom}};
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
