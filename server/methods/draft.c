#include "server/methods/draft.h"

#include "server/scene/derive.h"

Node *find_node(const Scene *scene, const char *key, Text id, Error *error) {
    Node *node = scene_find(scene, id);
    if (!node)
        error_set(error, ERROR_NOT_FOUND, "%s: there is no object \"%s\"", key, text_show(id).text);
    return node;
}

bool draft_begin(Draft *draft, Scene *scene, Node *node, Error *error) {
    *draft = (Draft){scene, sprites_copy(node->sprites), node->texture, error, {0}};
    return draft->sprites || NO_MEMORY(error);
}

bool draft_begin_at(Draft *draft, Scene *scene, Node *node, size_t first, size_t last,
                    Error *error) {
    const Sprites *sprites = node->sprites;
    Excerpt excerpt = excerpt_over(sprites, first, last);
    if (excerpt.count >= sprites->count / 2 || sprites_tween(sprites, TWEEN_ROWS) ||
        mem_shared(sprites))
        return draft_begin(draft, scene, node, error);
    *draft = (Draft){scene, excerpt_copy(sprites, excerpt), node->texture, error, excerpt};
    return draft->sprites || NO_MEMORY(error);
}

bool draft_end(Draft *draft, Node *node, bool ok) {
    Scene *scene = draft->scene;
    ok = ok && sprites_derive(draft->sprites, node ? node->sprites : NULL, draft->error);
    if (ok && !node)
        return scene_add(scene, draft->sprites, draft->texture) || NO_MEMORY(draft->error);
    if (ok && !draft->sprites->rows_outside) {
        scene_commit(scene, node, draft->sprites, draft->texture);
        return true;
    }
    if (ok && excerpt_put_back(node->sprites, draft->excerpt, draft->sprites)) {
        scene_commit(scene, node, node->sprites, draft->texture);
        mem_release(draft->sprites);
        return true;
    }
    mem_release(draft->sprites);
    // The scene's functions fail only for memory, and leave the error to be set here.
    return !draft->error->code && NO_MEMORY(draft->error);
}
