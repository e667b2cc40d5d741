// A team is the TEAM items that work on one row: a whole work-group, or a single item. Member `m`
// takes the elements m, m + TEAM and so on.

#if TEAM > 1

#define TAKE_ROW(rows)                \
  const int row = get_group_id(0);    \
  const int member = get_local_id(0); \
  local long room[TEAM]

/// Gives every member `combined`, an expression of `a` and `b`, over all the members' `value`.
#define JOIN_TEAM(T, value, combined)                                                              \
  for (int half_team = TEAM / 2; half_team >= 0; half_team = half_team > 0 ? half_team / 2 : -1) { \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
    *(local T*)&room[member] = value;                                                              \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
    if (half_team == 0) {                                                                          \
      value = *(local T*)&room[0];                                                                 \
    } else if (member < half_team) {                                                               \
      const T a = value;                                                                           \
      const T b = *(local T*)&room[member + half_team];                                            \
      value = combined;                                                                            \
    }                                                                                              \
  }

#else

#define TAKE_ROW(rows)              \
  const int row = get_global_id(0); \
  const int member = 0;             \
  if (row >= (rows)) return

#define JOIN_TEAM(T, value, combined)

#endif

#define FOR_OWN(k, length) for (int k = member; k < (length); k += TEAM)

/// Kahan's sum, which does not drift however long it is. It is `.x`.
INLINE float2 add_carefully(float2 sum, float value) {
  const float term = value - sum.y;
  const float total = sum.x + term;
  return (float2)(total, isfinite(total) ? (total - sum.x) - term : 0);
}
