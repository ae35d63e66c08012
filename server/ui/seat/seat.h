// A seat, as in Wayland: one user's input state and viewport, at the window or on a connection.
// It is reference-counted, as workers may outlast the user.
#pragma once

#include "renderer/pick.h"
#include "server/live/timeline.h"
#include "server/ui/input/actions.h"
#include "server/ui/input/ui_state.h"
#include "server/ui/inspect/inspection.h"
#include "server/ui/seat/seat_registry.h"

// The sprite under the pointer. Finding it can take a while, so a worker does.
typedef struct Hover {
    Input at;
    Hit hit; // it retains its object

    Job job;
    PresentedFrame moved_on; // the picture that the last move named
    const Frame *frame;      // while a search is under way
    Input searching;
    Hit found;
    bool moved, sends_event;
    uint64_t version; // of the picture, when the search began
    double next_time; // a changing scene is searched again no sooner
} Hover;

typedef struct Seat Seat;

// For the actions that only the window has.
typedef struct WindowActions {
    void (*perform)(void *context, ActionKind kind);
    void *context;
} WindowActions;

struct Seat {
    ListNode link;
    SeatRegistry *registry;
    Subscriber *subscriber;      // NULL at the window
    const WindowActions *window; // NULL for a client
    atomic_bool left;            // so nobody needs its hover
    bool sent_input;
    bool only_watches; // its pictures are made elsewhere, so it cannot restyle or mark their rows
    UiState ui;
    Participant participant; // its viewport has the size of the last input
    Rewind rewind;
    Hover hover;
    Inspection inspection;
    const struct Overlay *legends;   // the last of its own that was drawn, for their swatches
    PresentedFrame last;             // without its frame, so that it holds no rows
    PresentedFrame on_screen;        // the last with an overlay, if the user follows changes
    bool acknowledges;               // the client says which frames have reached the user
    FrameHistory unacknowledged;     // its last acknowledged frame, and all later ones
    PresentedFrame pressed_on;       // that the press named
    Hit grabbed;                     // by the drag; it retains its object
    bool change_notified;            // since the last picture
    struct RenderRequest *rendering; // or NULL
    char notice[128];                // a line under the window's HUD, for a few seconds
    double notice_time;
    struct {
        uint64_t hash, version;
        double next_time;
    } panel; // as last sent

    // The input that is being carried out.
    Input input;
    PresentedFrame target;
    Actions actions;
    int next_action;
    bool missed; // it needed a picture that is lost
    bool busy;   // a worker is finding its sprites
    void (*done)(void *context);
    void *context;
};

// NULL when memory runs out.
Seat *seat_create(SeatRegistry *registry, Subscriber *subscriber, const WindowActions *window);

// The user has this frame: their input is aimed at it, and changes are measured from it.
void seat_present(Seat *seat, const PresentedFrame *presented);
// A client's frames are kept for a second after they are replaced, unless it acknowledges them.
// Then that one and all later ones are kept, as a notebook's input can wait for a whole cell.
void seat_acknowledge_frame(Seat *seat, uint64_t number);
void seat_expire_frames(Seat *seat);
// The frame that an input names. If it is not kept, that is a `lost` one for a client that
// acknowledges frames, and NULL for any other.
const PresentedFrame *seat_find_frame(Seat *seat, uint64_t number);

// From here on it is polled.
static inline void seat_activate(Seat *seat) {
    if (!seat->link.next)
        list_append(&seat->registry->seats, &seat->link);
}

// Rises whenever this user's picture may have changed, other than by time passing.
static inline uint64_t seat_version(const Seat *seat) {
    return live_version(seat->registry->live) - seat->participant.moves_missed +
           seat->participant.viewport.version + seat->ui.version + seat->rewind.version;
}

// Of the camera that this user sees.
static inline const CameraMotion *seat_camera_motion(const Seat *seat) {
    const Viewport *viewport = &seat->participant.viewport;
    return viewport->detached ? &viewport->motion : &seat->registry->live->camera_motion;
}

// The scene that this user sees, with the present camera.
Scene *seat_scene(const Seat *seat);

void seat_notify(Seat *seat, const char *notice);
// Brings its marks up to date, and a camera that follows one.
void seat_refresh(Seat *seat);
// Whether their camera follows their last mark. It stays where it is when that ends.
void seat_track(Seat *seat, bool tracks);

// Whether it is a person's, who may mark and select sprites and hide categories. A scene with no
// HUD is a program's own display.
static inline bool seat_inspects(const Seat *seat) {
    return participant_has_joined(&seat->participant) && !seat->only_watches &&
           seat->registry->live->scene.settings.view_settings.hud;
}

static inline Timeline seat_timeline(const Seat *seat) {
    return timeline_of(seat->registry->live, &seat->rewind);
}

// A program hears nothing of the pointer of a user who is looking at its past.
static inline bool seat_reports(const Seat *seat, Event event) {
    return !seat->rewind.past && events_have_subscriber(seat->registry->live->events, event);
}

// As the user's last input sees the scene.
static inline Camera seat_camera(const Seat *seat) {
    return viewport_camera(&seat->participant.viewport, seat_scene(seat));
}

static inline Margins seat_margins(const Seat *seat, const Camera *camera) {
    return viewport_margins(&seat->participant.viewport, seat_scene(seat), camera);
}

static inline bool seat_is_stale(const Seat *seat) {
    return seat->last.version != seat_version(seat) ||
           (seat->last.animated && live_running(seat->registry->live));
}
