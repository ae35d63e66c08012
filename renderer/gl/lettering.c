#include "renderer/gl/lettering.h"

// The font counts generations of its own, so the kind of piece goes into each name.
typedef enum Piece { PIECE_CAPTIONS, PIECE_LETTERS, PIECE_STENCIL } Piece;

static int32_t shelf_piece(Shelf *shelf, Piece piece, uint64_t generation, const void *data,
                           size_t size) {
    uint64_t name = hash_bytes(generation, &piece, sizeof piece);
    return size ? shelf_sheet(shelf, name, data, size / sizeof(uint32_t)) : 0;
}

int32_t shelf_lettering(Shelf *shelf, const Lettering *lettering) {
    LetteringRecord record = {.captions = shelf_piece(shelf, PIECE_CAPTIONS, lettering->generation,
                                                      lettering->captions.items,
                                                      lettering->captions.count * sizeof(Caption)),
                              .letters = shelf_piece(shelf, PIECE_LETTERS, lettering->generation,
                                                     lettering->letters.items,
                                                     lettering->letters.count * sizeof(Letter)),
                              .ink = {lettering->ink.left, lettering->ink.top, lettering->ink.right,
                                      lettering->ink.bottom}};
    int32_t address = shelf_record(shelf, &record, sizeof record);
    for (size_t i = 0; i < lettering->stencils.count; i++) {
        const Stencil *stencil = lettering->stencils.items[i];
        size_t size = offsetof(Stencil, cover) - offsetof(Stencil, levels) + stencil->size;
        Texel texel = {{(uint32_t)shelf_piece(shelf, PIECE_STENCIL, stencil->generation,
                                              stencil->levels, size)}};
        shelf_record(shelf, &texel, sizeof texel);
    }
    return address;
}
