#include "base/platform/clock.h"

#include <time.h>
#include <uv.h>

double seconds_now(void) {
    return (double)uv_hrtime() * 1e-9;
}

double seconds_since_1970(void) {
    return (double)time(NULL);
}

DateText clock_date_text(void) {
    DateText stamp = {{0}};
    time_t now = time(NULL);
    struct tm local = {0};
#ifdef _WIN32
    localtime_s(&local, &now);
#else
    localtime_r(&now, &local);
#endif
    strftime(stamp.text, sizeof stamp.text, "%Y%m%d-%H%M%S", &local);
    return stamp;
}
