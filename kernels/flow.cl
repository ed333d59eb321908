/* A flow's arithmetic, for pull.cl and push.cl, with the same bits as on the CPU. A device may lack
 * doubles, or flush the least floats to zero, and integers then do what it cannot. */

typedef WEIR_MESSAGE weir_message;

#define WEIR_SIGN 0x80000000U
#define WEIR_INFINITE 0x7f800000U

/* The float nearest to mantissa x 2^exponent, for a mantissa under 2^62. */
static inline float weir_nearest(uint sign, ulong mantissa, int exponent) {
    int lowest = max(exponent + 40 - (int)clz(mantissa), -149); /* the power of its last bit */
    int lost = min(lowest - exponent, 63);
    ulong kept = lost <= 0 ? mantissa << -lost
                           : (mantissa + (1UL << (lost - 1)) - 1 + (mantissa >> lost & 1)) >> lost;
    ulong bits = mantissa ? ((ulong)(lowest + 149) << 23) + kept : 0;
    return as_float(sign | (uint)min(bits, (ulong)WEIR_INFINITE));
}

#if WEIR_TYPE == 2 && !WEIR_DENORMALS
static inline uint weir_size(float value) {
    return as_uint(value) & ~WEIR_SIGN;
}

/* A finite float is its mantissa x 2^(its scale - 149). */
static inline int weir_scale(float value) {
    return max((int)(weir_size(value) >> 23) - 1, 0);
}

static inline long weir_mantissa(float value) {
    long size = weir_size(value) - ((uint)weir_scale(value) << 23);
    return as_int(value) < 0 ? -size : size;
}

/* Beside a term of 2^-100 or more, one that would be flushed is lost in the rounding anyway. */
static inline float weir_plus(float a, float b) {
    if (max(weir_size(a), weir_size(b)) >= 27U << 23)
        return a + b;
    long sum = weir_mantissa(a) * (1L << weir_scale(a)) + weir_mantissa(b) * (1L << weir_scale(b));
    return weir_nearest(sum < 0 ? WEIR_SIGN : 0, abs(sum), -149);
}

static inline float weir_times(float a, float b) {
    if (max(weir_size(a), weir_size(b)) >= WEIR_INFINITE)
        return as_float(as_uint(a) | (weir_size(a) - 1 < 1U << 23 ? 1U << 23 : 0)) *
               as_float(as_uint(b) | (weir_size(b) - 1 < 1U << 23 ? 1U << 23 : 0));
    return weir_nearest((as_uint(a) ^ as_uint(b)) & WEIR_SIGN,
                        abs(weir_mantissa(a) * weir_mantissa(b)),
                        weir_scale(a) + weir_scale(b) - 298);
}

static inline bool weir_less(float a, float b) {
    return max(weir_size(a), weir_size(b)) >= 1U << 23 ? a < b
                                                       : weir_mantissa(a) < weir_mantissa(b);
}

#define weir_is_blank(a) (WEIR_REDUCE == WEIR_SUM ? weir_size(a) == 0 : (a) == WEIR_IDENTITY)
#else
#define weir_plus(a, b) ((a) + (b))
#define weir_times(a, b) ((a) * (b))
#define weir_less(a, b) ((a) < (b))
#define weir_is_blank(a) ((a) == WEIR_IDENTITY)
#endif

static inline weir_message weir_fold(weir_message held, weir_message next) {
#if WEIR_TYPE < 2
    if (WEIR_REDUCE == WEIR_OR)
        return held | next;
#endif
#if WEIR_TYPE == 1
    if (WEIR_REDUCE == WEIR_BYTEWISE_MAX) { /* with each byte's top bit set, none borrows */
        const ulong tops = 0x8080808080808080UL;
        ulong keeps = (held & ~next) | (~(held ^ next) & ((held | tops) - (next & ~tops)));
        return next ^ ((held ^ next) & ((keeps & tops) >> 7) * 255);
    }
#endif
    return WEIR_REDUCE == WEIR_SUM   ? weir_plus(held, next)
           : WEIR_REDUCE == WEIR_MIN ? (weir_less(next, held) ? next : held)
                                     : (weir_less(held, next) ? next : held);
}

/* Weights are finite, and a double so small that it has no hidden bit rounds to zero either way. */
static inline weir_message weir_from_double(ulong bits) {
#if WEIR_TYPE == 3
    return as_double(bits);
#elif WEIR_TYPE == 2 && WEIR_DOUBLES && WEIR_DENORMALS
    return (float)as_double(bits);
#else
    return (weir_message)weir_nearest((uint)(bits >> 32) & WEIR_SIGN,
                                      bits % (1UL << 52) | 1UL << 52,
                                      (int)(bits >> 52 & 2047) - 1075);
#endif
}

/* The types are those of weights.h. */
static inline weir_message weir_weight(global const uchar *weights, uint type, uint arc) {
    switch (type) {
    case 1:
        return weights[arc];
    case 2:
        return ((global const ushort *)weights)[arc];
    case 3:
        return (weir_message)((global const uint *)weights)[arc];
    case 4:
#if WEIR_TYPE == 3 && !WEIR_DENORMALS
        if ((((global const uint *)weights)[arc] & WEIR_INFINITE) == 0) {
            int bits = ((global const int *)weights)[arc];
            return (bits & INT_MAX) * (bits < 0 ? -0x1p-149 : 0x1p-149);
        }
#endif
        return (weir_message)((global const float *)weights)[arc];
    case 5:
        return weir_from_double(((global const ulong *)weights)[arc]);
    default:
        return 1;
    }
}

static inline weir_message weir_carry(weir_message sent, weir_message weight) {
    weir_message carried = WEIR_COMBINE == WEIR_WEIGHT_ADD        ? weir_plus(sent, weight)
                           : WEIR_COMBINE == WEIR_WEIGHT_MULTIPLY ? weir_times(sent, weight)
                           : weir_less(sent, weight)              ? sent
                                                                  : weight;
    return WEIR_COMBINE == WEIR_WEIGHT_IGNORE || weir_is_blank(sent) ? sent : carried;
}
