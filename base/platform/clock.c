#include "base/platform/clock.h"

#include <time.h>
#include <uv.h>

double seconds_now(void) {
    return (double)uv_hrtime() * 1e-9;
}

Stamp clock_stamp(void) {
    Stamp stamp = {{0}};
    time_t now = time(NULL);
    struct tm local = {0};
    localtime_r(&now, &local);
    strftime(stamp.text, sizeof stamp.text, "%Y%m%d-%H%M%S", &local);
    return stamp;
}
