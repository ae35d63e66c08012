// What every compute stage has: its group's size and number.

layout(local_size_x = GROUP_SIZE) in;

// See dispatch_compute().
int group_number() {
    return int(gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x);
}

int thread_number() {
    return int(gl_LocalInvocationIndex);
}

// Waits for the group's other threads, and sees what they wrote to shared memory.
void group_meet() {
    memoryBarrierShared();
    barrier();
}
