#include "server/record/recording_index.h"

static bool follows(PlayPosition place, PlayPosition earlier) {
    return place.offset > earlier.offset && place.moment >= earlier.moment;
}

bool index_add(RecordingIndex *index, IndexEntry entry) {
    const PlayPosition place = {entry.offset, entry.moment};
    const size_t keyframes = index->keyframes.count;
    if (!(place.moment >= 0 && place.moment < 1e300) || place.offset > INT64_MAX)
        return true;
    index->end =
        (PlayPosition){MAX(index->end.offset, place.offset), MAX(index->end.moment, place.moment)};
    if (entry.kind == INDEX_KEYFRAME)
        return (keyframes && !follows(place, index->keyframes.items[keyframes - 1].place)) ||
               DYN_ARRAY_PUSH(&index->keyframes, (Keyframe){place, entry.value});
    if (entry.kind != INDEX_MARK || entry.value <= index->steps || entry.value > 1ULL << 53)
        return true;
    if (!DYN_ARRAY_PUSH(&index->marks, (StepMark){place, entry.value}))
        return false;
    index->steps = entry.value;
    return true;
}

bool index_add_record(RecordingIndex *index, const StoredRecord *record, uint64_t offset,
                      uint64_t keyframe_at) {
    const uint64_t after = offset + record_length(record);
    if (record->kind == RECORD_STATE_END)
        return index_add(index, (IndexEntry){INDEX_KEYFRAME, offset, record->moment, keyframe_at});
    return record->kind > RECORD_REFIT ||
           index_add(index, (IndexEntry){INDEX_MARK, after, record->moment, record->steps});
}

IndexEntry *index_entries(const RecordingIndex *index, size_t *count) {
    *count = index->marks.count + index->keyframes.count + 1;
    IndexEntry *entries = mem_alloc(*count * sizeof *entries), *next = entries;
    if (!entries)
        return NULL;
    for (size_t i = 0; i < index->marks.count; i++) {
        const StepMark *mark = &index->marks.items[i];
        *next++ = (IndexEntry){INDEX_MARK, mark->place.offset, mark->place.moment, mark->count};
    }
    for (size_t i = 0; i < index->keyframes.count; i++) {
        const Keyframe *own = &index->keyframes.items[i];
        *next++ = (IndexEntry){INDEX_KEYFRAME, own->place.offset, own->place.moment, own->saved_at};
    }
    *next = (IndexEntry){INDEX_END, index->end.offset, index->end.moment, 0};
    return entries;
}

void index_finish(RecordingIndex *index) {
    DYN_ARRAY_FINISH(&index->marks);
    DYN_ARRAY_FINISH(&index->keyframes);
    *index = (RecordingIndex){0};
}
