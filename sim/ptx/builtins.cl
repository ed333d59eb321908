/* The OpenCL 1.2 built-in functions, put before every program.
 *
 * Defining every overload would cost seconds. So this file holds only macros, and compile.c expands
 * __BUILTIN_NAME for each NAME that the program mentions. A name that goes on with a width and a
 * mode, such as convert_int4_sat_rte, is an instance of a __FAMILY_. Functions that hardware takes
 * from a library are single made-up instructions here, which library.c knows. */
#include <opencl-c-base.h>
#define __OPENCL_VERSION__ 120
#define FP_FAST_FMAF 1
#define FP_FAST_FMA 1
/* OpenCL C 1.1 has no `static` of its own. */
#pragma OPENCL EXTENSION cl_clang_storage_class_specifiers : enable
// clang-format off

/* Some versions of clang take a call of a kernel to be unreachable, and drop it without a word. */
#define __kernel __kernel \
    __attribute__((diagnose_if(1, "the simulator does not support a call of a kernel", "error")))
#define kernel __kernel

/* Every function of images takes one of these types. */
#define __IMAGE _Pragma("GCC error \"the simulator does not support images\"") int
#define image1d_t __IMAGE
#define image1d_array_t __IMAGE
#define image1d_buffer_t __IMAGE
#define image2d_t __IMAGE
#define image2d_array_t __IMAGE
#define image3d_t __IMAGE
#define sampler_t __IMAGE

/* compile.c looks for this name: see bytes.c. */
#if __clang_major__ == 18 || __clang_major__ == 21
typedef int __miscompares_bytes;
#endif

/* ---- Ways to define a function ---- */

#define __FUNCTION static inline __attribute__((overloadable, always_inline))
#define __VECTORS(M, ...) \
    M(2, __VA_ARGS__) M(3, __VA_ARGS__) M(4, __VA_ARGS__) M(8, __VA_ARGS__) M(16, __VA_ARGS__)
#define __WIDTHS(M, ...) M(, __VA_ARGS__) __VECTORS(M, __VA_ARGS__)

/* M gets a type, and the signed and unsigned integers of its size. */
#define __INTS(M, ...) M(int, int, uint, __VA_ARGS__) M(uint, int, uint, __VA_ARGS__)
#define __LONGS(M, ...) M(long, long, ulong, __VA_ARGS__) M(ulong, long, ulong, __VA_ARGS__)
#define __INTEGERS(M, ...) __INTS(M, __VA_ARGS__) __LONGS(M, __VA_ARGS__) \
    M(char, char, uchar, __VA_ARGS__) M(uchar, char, uchar, __VA_ARGS__) \
    M(short, short, ushort, __VA_ARGS__) M(ushort, short, ushort, __VA_ARGS__)
#define __FLOAT(M, ...) M(float, int, uint, __VA_ARGS__)
#define __DOUBLE(M, ...) M(double, long, ulong, __VA_ARGS__)
#define __REALS(M, ...) __FLOAT(M, __VA_ARGS__) __DOUBLE(M, __VA_ARGS__)
#define __NUMBERS(M, ...) __INTEGERS(M, __VA_ARGS__) __REALS(M, __VA_ARGS__)

/* These work on scalars too, whose width n is empty. */
#define __COUNT(n) (n + 0 ? n + 0 : 1)
#define __ELEMENTS(n) _Pragma("unroll") for (int i = 0; i < __COUNT(n); i++)
#define __AT(T, vector) ((T *)&(vector))[i]

/* A vector function from the scalar one. */
#define __EACH(n, R, call) { R##n r; __ELEMENTS(n) r[i] = call; return r; }
#define __MAP_1(n, R, A, f) __FUNCTION R##n f(A##n a) __EACH(n, R, f(a[i]))
#define __MAP_2(n, R, A, B, f) __FUNCTION R##n f(A##n a, B##n b) __EACH(n, R, f(a[i], b[i]))
#define __MAP_3(n, T, f) __FUNCTION T##n f(T##n a, T##n b, T##n c) __EACH(n, T, f(a[i], b[i], c[i]))
#define __OF_1(R, A, f, value) __FUNCTION R f(A a) { return value; } __VECTORS(__MAP_1, R, A, f)
#define __OF_2(R, A, B, f, value) \
    __FUNCTION R f(A a, B b) { return value; } __VECTORS(__MAP_2, R, A, B, f)

/* `value` is in terms of the scalars a, b and c. A scalar beside a vector widens by itself. */
#define __UNARY(T, S, U, f, value) __OF_1(T, T, f, value)
#define __BINARY(T, S, U, f, value) __OF_2(T, T, T, f, value)
#define __TERNARY(T, S, U, f, value) \
    __FUNCTION T f(T a, T b, T c) { return value; } __VECTORS(__MAP_3, T, f)
#define __WITH_INT(T, S, U, f, value) __OF_2(T, T, int, f, value)
#define __TO_INT(T, S, U, f, value) __OF_1(int, T, f, value)

/* Functions with a second result, of type O, which they store through a pointer. */
#define __WRITABLE(M, ...) M(global, __VA_ARGS__) M(local, __VA_ARGS__) M(private, __VA_ARGS__)
#define __READABLE(M, ...) __WRITABLE(M, __VA_ARGS__) M(constant, __VA_ARGS__)
#define __INPUTS_1(T) T x
#define __INPUTS_2(T) T x, T y
#define __TAKE_1(T) T a = __AT(T, x)
#define __TAKE_2(T) T a = __AT(T, x), b = __AT(T, y)
#define __STORING(space, n, T, O, f, inputs, output, value) \
    __FUNCTION T##n f(__INPUTS_##inputs(T##n), space O##n *p) { T##n r; O##n second; \
        __ELEMENTS(n) { __TAKE_##inputs(T); O o = __AT(O, second) = output; __AT(T, r) = value; } \
        *p = second; return r; }
#define __STORING_WIDTH(n, ...) __WRITABLE(__STORING, n, __VA_ARGS__)
#define __AND_REAL(T, S, U, ...) __WIDTHS(__STORING_WIDTH, T, T, __VA_ARGS__)
#define __AND_INT(T, S, U, ...) __WIDTHS(__STORING_WIDTH, T, int, __VA_ARGS__)

/* ---- Work-items ---- */

#define __AXIS(name, otherwise) (d == 0 ? __nvvm_read_ptx_sreg_##name##_x() : \
    d == 1 ? __nvvm_read_ptx_sreg_##name##_y() : d == 2 ? __nvvm_read_ptx_sreg_##name##_z() : otherwise)
#define __READ(name) ({ size_t r; __asm__("mov.u64 %0, %%" name ";" : "=l"(r)); r; })
#define __OFFSET (d == 0 ? __READ("offset.x") : d == 1 ? __READ("offset.y") : d == 2 ? __READ("offset.z") : 0)
#define __POSITION(f, value) __FUNCTION size_t f(uint d) { return value; }
#define __BUILTIN_get_work_dim __FUNCTION uint get_work_dim(void) { return __READ("dimensions.x"); }
#define __BUILTIN_get_local_id __POSITION(get_local_id, __AXIS(tid, 0u))
#define __BUILTIN_get_local_size __POSITION(get_local_size, __AXIS(ntid, 1u))
#define __BUILTIN_get_group_id __POSITION(get_group_id, __AXIS(ctaid, 0u))
#define __BUILTIN_get_num_groups __POSITION(get_num_groups, __AXIS(nctaid, 1u))
#define __BUILTIN_get_global_offset __POSITION(get_global_offset, __OFFSET)
#define __BUILTIN_get_global_size __POSITION(get_global_size, (size_t)__AXIS(nctaid, 1u) * __AXIS(ntid, 1u))
#define __BUILTIN_get_global_id \
    __POSITION(get_global_id, (size_t)__AXIS(ctaid, 0u) * __AXIS(ntid, 1u) + __AXIS(tid, 0u) + __OFFSET)

#define __BUILTIN_barrier __FUNCTION void barrier(cl_mem_fence_flags flags) { __syncthreads(); }
#define __FENCE(f) __FUNCTION void f(cl_mem_fence_flags flags) { __nvvm_membar_gl(); }
#define __BUILTIN_mem_fence __FENCE(mem_fence)
#define __BUILTIN_read_mem_fence __FENCE(read_mem_fence)
#define __BUILTIN_write_mem_fence __FENCE(write_mem_fence)

/* ---- Integers ---- */

#define __BITS (8 * (int)sizeof a)
#define __IS_SIGNED ((__typeof__(a))-1 < 0)
#define __UNSIGNED(x) ((ulong)(x) & ~0UL >> (64 - __BITS))
#define __GREATEST ((__typeof__(a))(__UNSIGNED(-1) >> __IS_SIGNED))
#define __LEAST ((__typeof__(a))~__GREATEST)
#define __HIGH_64(type) __asm__("mul.hi." type " %0, %1, %2;" : "=l"(r) : "l"((long)a), "l"((long)b))
#define __HIGH ({ ulong r = (long)a * (ulong)b >> __BITS % 64; \
    if (__BITS == 64) { if (__IS_SIGNED) __HIGH_64("s64"); else __HIGH_64("u64"); } r; })
#define __SATURATED(operation, limit) \
    ({ __typeof__(a) r; __builtin_##operation##_overflow(a, b, &r) ? limit : r; })
/* The whole result has two halves, and fits if the high one only extends the low one. */
#define __SATURATED_PRODUCT(T, S, U, f) __TERNARY(T, S, U, f, ({ U low = (ulong)a * b + c; \
    T high = __HIGH + (low < (U)c) - (c < 0); high == -((T)low < 0) ? low : high < 0 ? __LEAST : __GREATEST; }))
#define __MAGNITUDE(T, S, U, f) __OF_1(U, T, f, a < 0 ? -(U)a : (U)a)
#define __DIFFERENCE(T, S, U, f) __OF_2(U, T, T, f, a < b ? (U)b - (U)a : (U)a - (U)b)
#define __UPSAMPLE(R, A, B) __OF_2(R, A, B, upsample, (ulong)a << __BITS | b)

#define __BUILTIN_abs __INTEGERS(__MAGNITUDE, abs)
#define __BUILTIN_abs_diff __INTEGERS(__DIFFERENCE, abs_diff)
#define __BUILTIN_add_sat __INTEGERS(__BINARY, add_sat, __SATURATED(add, b < 0 ? __LEAST : __GREATEST))
#define __BUILTIN_sub_sat __INTEGERS(__BINARY, sub_sat, __SATURATED(sub, b < 0 ? __GREATEST : __LEAST))
#define __BUILTIN_hadd __INTEGERS(__BINARY, hadd, (a >> 1) + (b >> 1) + (a & b & 1))
#define __BUILTIN_rhadd __INTEGERS(__BINARY, rhadd, (a >> 1) + (b >> 1) + ((a | b) & 1))
#define __BUILTIN_clz __INTEGERS(__UNARY, clz, !a ? __BITS : __BITS == 64 ? __builtin_clzl(a) : \
    __builtin_clz(__UNSIGNED(a)) - 32 + __BITS)
#if __OPENCL_C_VERSION__ >= 120 /* an older program may have its own */
#define __BUILTIN_popcount \
    __INTEGERS(__UNARY, popcount, __BITS == 64 ? __builtin_popcountl(a) : __builtin_popcount(__UNSIGNED(a)))
#endif
#define __BUILTIN_mul_hi __INTEGERS(__BINARY, mul_hi, __HIGH)
#define __BUILTIN_mad_hi __INTEGERS(__TERNARY, mad_hi, __HIGH + c)
#define __BUILTIN_mad_sat __INTEGERS(__SATURATED_PRODUCT, mad_sat)
#define __BUILTIN_mul24 __INTS(__BINARY, mul24, (uint)a * b)
#define __BUILTIN_mad24 __INTS(__TERNARY, mad24, (uint)a * b + c)
#define __BUILTIN_rotate __INTEGERS(__BINARY, rotate, __BITS == 8 ? __builtin_rotateleft8(a, b) : \
    __BITS == 16 ? __builtin_rotateleft16(a, b) : __BITS == 32 ? __builtin_rotateleft32(a, b) : \
    __builtin_rotateleft64(a, b))
#define __BUILTIN_upsample __UPSAMPLE(short, char, uchar) __UPSAMPLE(ushort, uchar, uchar) \
    __UPSAMPLE(int, short, ushort) __UPSAMPLE(uint, ushort, ushort) \
    __UPSAMPLE(long, int, uint) __UPSAMPLE(ulong, uint, uint)

/* ---- Mathematics ---- */

#define __NATIVE(name, ...) (sizeof a == 4 ? __builtin_##name##f(__VA_ARGS__) : __builtin_##name(__VA_ARGS__))
#define __REAL(x) ((__typeof__(a))(x))
#define __INSTRUCTION(R, text, out, ...) ({ R s; __asm__(text : "=" out(s) : __VA_ARGS__); s; })
#define __CALL_WITH(name, x, narrow, wide) __REAL(sizeof a == 4 ? \
    __INSTRUCTION(float, name ".f32 %0, %1, %2;", "f", "f"((float)(x)), narrow) : \
    __INSTRUCTION(double, name ".f64 %0, %1, %2;", "d", "d"((double)(x)), wide))
#define __CALL(name, x, y) __CALL_WITH(name, x, "f"((float)(y)), "d"((double)(y)))
#define __CALL_INT(name, x, n) __CALL_WITH(name, x, "r"(n), "r"(n))
#define __LIBRARY_1(f) __REALS(__UNARY, f, __CALL(#f, a, a))
#define __LIBRARY_2(f) __REALS(__BINARY, f, __CALL(#f, a, b))
#define __LIBRARY_INT(f) __REALS(__WITH_INT, f, __CALL_INT(#f, a, b))
#define __APPROXIMATE_1(f, name) __FLOAT(__UNARY, f, __CALL(#name ".approx", a, a))
#define __APPROXIMATE_2(f, name) __FLOAT(__BINARY, f, __CALL(#name ".approx", a, b))
#define __BY_MAGNITUDE(f, order, tie) __REALS(__BINARY, f, __NATIVE(fabs, a) order __NATIVE(fabs, b) ? a : \
    __NATIVE(fabs, b) order __NATIVE(fabs, a) ? b : __NATIVE(tie, a, b))
#define __NAN(T, S, U, f) __OF_1(T, U, f, as_##T(as_##U((T)NAN) | a))
#define __NEXT(T, S, U, f) __BINARY(T, S, U, f, a != a || b != b ? a + b : a == b ? b : \
    a == 0 ? __NATIVE(copysign, as_##T((U)1), b) : as_##T(as_##U(a) + (a < b == a > 0 ? 1 : -1)))
#define __BELOW_ONE __REAL(1 - 1 / __REAL(1L << (sizeof a == 4 ? FLT_MANT_DIG : DBL_MANT_DIG)))

#define __BUILTIN_fabs __REALS(__UNARY, fabs, __NATIVE(fabs, a))
#define __BUILTIN_floor __REALS(__UNARY, floor, __NATIVE(floor, a))
#define __BUILTIN_ceil __REALS(__UNARY, ceil, __NATIVE(ceil, a))
#define __BUILTIN_trunc __REALS(__UNARY, trunc, __NATIVE(trunc, a))
#define __BUILTIN_rint __REALS(__UNARY, rint, __NATIVE(rint, a))
#define __BUILTIN_sqrt __REALS(__UNARY, sqrt, __NATIVE(sqrt, a))
#define __BUILTIN_fmin __REALS(__BINARY, fmin, __NATIVE(fmin, a, b))
#define __BUILTIN_fmax __REALS(__BINARY, fmax, __NATIVE(fmax, a, b))
#define __BUILTIN_copysign __REALS(__BINARY, copysign, __NATIVE(copysign, a, b))
#define __BUILTIN_fma __REALS(__TERNARY, fma, __NATIVE(fma, a, b, c))
#define __BUILTIN_mad __REALS(__TERNARY, mad, __NATIVE(fma, a, b, c))
#define __BUILTIN_maxmag __BY_MAGNITUDE(maxmag, >, fmax)
#define __BUILTIN_minmag __BY_MAGNITUDE(minmag, <, fmin)
#define __BUILTIN_nan __REALS(__NAN, nan)
#define __BUILTIN_nextafter __REALS(__NEXT, nextafter)
#define __BUILTIN_ilogb __REALS(__TO_INT, ilogb, a == 0 ? FP_ILOGB0 : a != a ? FP_ILOGBNAN : \
    __builtin_isinf(a) ? INT_MAX : (int)__CALL("logb", a, a))
#define __BUILTIN_acos __LIBRARY_1(acos)
#define __BUILTIN_acosh __LIBRARY_1(acosh)
#define __BUILTIN_acospi __LIBRARY_1(acospi)
#define __BUILTIN_asin __LIBRARY_1(asin)
#define __BUILTIN_asinh __LIBRARY_1(asinh)
#define __BUILTIN_asinpi __LIBRARY_1(asinpi)
#define __BUILTIN_atan __LIBRARY_1(atan)
#define __BUILTIN_atanh __LIBRARY_1(atanh)
#define __BUILTIN_atanpi __LIBRARY_1(atanpi)
#define __BUILTIN_cbrt __LIBRARY_1(cbrt)
#define __BUILTIN_cos __LIBRARY_1(cos)
#define __BUILTIN_cosh __LIBRARY_1(cosh)
#define __BUILTIN_cospi __LIBRARY_1(cospi)
#define __BUILTIN_erf __LIBRARY_1(erf)
#define __BUILTIN_erfc __LIBRARY_1(erfc)
#define __BUILTIN_exp __LIBRARY_1(exp)
#define __BUILTIN_exp2 __LIBRARY_1(exp2)
#define __BUILTIN_exp10 __LIBRARY_1(exp10)
#define __BUILTIN_expm1 __LIBRARY_1(expm1)
#define __BUILTIN_lgamma __LIBRARY_1(lgamma)
#define __BUILTIN_log __LIBRARY_1(log)
#define __BUILTIN_log2 __LIBRARY_1(log2)
#define __BUILTIN_log10 __LIBRARY_1(log10)
#define __BUILTIN_log1p __LIBRARY_1(log1p)
#define __BUILTIN_logb __LIBRARY_1(logb)
#define __BUILTIN_round __LIBRARY_1(round)
#define __BUILTIN_rsqrt __LIBRARY_1(rsqrt)
#define __BUILTIN_sin __LIBRARY_1(sin)
#define __BUILTIN_sinh __LIBRARY_1(sinh)
#define __BUILTIN_sinpi __LIBRARY_1(sinpi)
#define __BUILTIN_tan __LIBRARY_1(tan)
#define __BUILTIN_tanh __LIBRARY_1(tanh)
#define __BUILTIN_tanpi __LIBRARY_1(tanpi)
#define __BUILTIN_tgamma __LIBRARY_1(tgamma)
#define __BUILTIN_atan2 __LIBRARY_2(atan2)
#define __BUILTIN_atan2pi __LIBRARY_2(atan2pi)
#define __BUILTIN_fdim __LIBRARY_2(fdim)
#define __BUILTIN_fmod __LIBRARY_2(fmod)
#define __BUILTIN_hypot __LIBRARY_2(hypot)
#define __BUILTIN_pow __LIBRARY_2(pow)
#define __BUILTIN_remainder __LIBRARY_2(remainder)
#define __BUILTIN_powr __LIBRARY_2(powr)
#define __BUILTIN_ldexp __LIBRARY_INT(ldexp)
#define __BUILTIN_pown __LIBRARY_INT(pown)
#define __BUILTIN_rootn __LIBRARY_INT(rootn)
#define __BUILTIN_native_cos __APPROXIMATE_1(native_cos, cos)
#define __BUILTIN_native_divide __APPROXIMATE_2(native_divide, div)
#define __BUILTIN_native_exp __APPROXIMATE_1(native_exp, exp)
#define __BUILTIN_native_exp2 __APPROXIMATE_1(native_exp2, exp2)
#define __BUILTIN_native_exp10 __APPROXIMATE_1(native_exp10, exp10)
#define __BUILTIN_native_log __APPROXIMATE_1(native_log, log)
#define __BUILTIN_native_log2 __APPROXIMATE_1(native_log2, log2)
#define __BUILTIN_native_log10 __APPROXIMATE_1(native_log10, log10)
#define __BUILTIN_native_powr __APPROXIMATE_2(native_powr, powr)
#define __BUILTIN_native_recip __APPROXIMATE_1(native_recip, rcp)
#define __BUILTIN_native_rsqrt __APPROXIMATE_1(native_rsqrt, rsqrt)
#define __BUILTIN_native_sin __APPROXIMATE_1(native_sin, sin)
#define __BUILTIN_native_sqrt __APPROXIMATE_1(native_sqrt, sqrt)
#define __BUILTIN_native_tan __APPROXIMATE_1(native_tan, tan)
#define __BUILTIN_half_cos __APPROXIMATE_1(half_cos, cos)
#define __BUILTIN_half_divide __APPROXIMATE_2(half_divide, div)
#define __BUILTIN_half_exp __APPROXIMATE_1(half_exp, exp)
#define __BUILTIN_half_exp2 __APPROXIMATE_1(half_exp2, exp2)
#define __BUILTIN_half_exp10 __APPROXIMATE_1(half_exp10, exp10)
#define __BUILTIN_half_log __APPROXIMATE_1(half_log, log)
#define __BUILTIN_half_log2 __APPROXIMATE_1(half_log2, log2)
#define __BUILTIN_half_log10 __APPROXIMATE_1(half_log10, log10)
#define __BUILTIN_half_powr __APPROXIMATE_2(half_powr, powr)
#define __BUILTIN_half_recip __APPROXIMATE_1(half_recip, rcp)
#define __BUILTIN_half_rsqrt __APPROXIMATE_1(half_rsqrt, rsqrt)
#define __BUILTIN_half_sin __APPROXIMATE_1(half_sin, sin)
#define __BUILTIN_half_sqrt __APPROXIMATE_1(half_sqrt, sqrt)
#define __BUILTIN_half_tan __APPROXIMATE_1(half_tan, tan)

/* Each gives what is stored, and then the value, in which that is `o`. */
#define __BUILTIN_sincos __REALS(__AND_REAL, sincos, 1, __CALL("cos", a, a), __CALL("sin", a, a))
#define __BUILTIN_modf __REALS(__AND_REAL, modf, 1, __NATIVE(trunc, a), __NATIVE(copysign, a == o ? 0 : a - o, a))
#define __BUILTIN_fract __REALS(__AND_REAL, fract, 1, __NATIVE(floor, a), \
    a == 0 || __builtin_isinf(a) ? __NATIVE(copysign, 0, a) : a - o == 1 ? __BELOW_ONE : a - o)
#define __BUILTIN_frexp __REALS(__AND_INT, frexp, 1, \
    a != 0 && __builtin_isfinite(a) ? (int)__CALL("logb", a, a) + 1 : 0, __CALL_INT("ldexp", a, -o))
#define __BUILTIN_lgamma_r __REALS(__AND_INT, lgamma_r, 1, __CALL("gammasign", a, a), __CALL("lgamma", a, a))
#define __BUILTIN_remquo __REALS(__AND_INT, remquo, 2, __CALL("quotient", a, b), __CALL("remainder", a, b))

/* ---- Common and geometric functions ---- */

/* A literal would be a float under -cl-single-precision-constant. */
#define __PI as_double(0x400921fb54442d18L)
#define __BUILTIN_min __NUMBERS(__BINARY, min, b < a ? b : a)
#define __BUILTIN_max __NUMBERS(__BINARY, max, a < b ? b : a)
#define __BUILTIN_clamp __INTEGERS(__TERNARY, clamp, a < b ? b : c < a ? c : a) \
    __REALS(__TERNARY, clamp, __NATIVE(fmin, __NATIVE(fmax, a, b), c))
#define __BUILTIN_degrees __REALS(__UNARY, degrees, a * __REAL(180 / __PI))
#define __BUILTIN_radians __REALS(__UNARY, radians, a * __REAL(__PI / 180))
#define __BUILTIN_mix __REALS(__TERNARY, mix, a + (b - a) * c)
#define __BUILTIN_step __REALS(__BINARY, step, !(b < a))
#define __BUILTIN_sign __REALS(__UNARY, sign, a > 0 ? 1 : a < 0 ? -1 : a == a ? a : 0)
#define __BUILTIN_smoothstep __REALS(__TERNARY, smoothstep, \
    (c = (c - a) / (b - a), c = c < 0 ? 0 : c > 1 ? 1 : c, c * c * (3 - 2 * c)))

#define __SUM(p) (p)
#define __SUM2(p) ((p).x + (p).y)
#define __SUM3(p) (__SUM2(p) + (p).z)
#define __SUM4(p) (__SUM3(p) + (p).w)
#define __DOT(n, T, f) __FUNCTION T f(T##n a, T##n b) { return __SUM##n(a * b); }
#define __FAST_NORM(n, T, v) ({ T##n q = (v) * (v); T a = __SUM##n(q); (T)__NATIVE(sqrt, a); })
#define __FAST_UNIT(n, T, v) ({ T l = __FAST_NORM(n, T, v); l == 0 ? v : v / l; })

/* A vector whose squares would overflow or underflow is first scaled by a power of two, k. */
#define __SCALE(n, T, v) ({ T##n q = (v) * (v); T s = __SUM##n(q); \
    const T large = sizeof s == 4 ? 0x1p100f : as_double((1023L + 600) << 52); \
    s > large ? 1 / large : s < 1 / large ? large : 1; })
#define __NORM(n, T, v) ({ T k = __SCALE(n, T, v); k == 1 ? __FAST_NORM(n, T, v) : __FAST_NORM(n, T, (v) * k) / k; })
#define __UNIT(n, T, v) ({ T k = __SCALE(n, T, v), l = __FAST_NORM(n, T, v * k); \
    if (l == INFINITY) { v = v == INFINITY ? (T##n)1 : v == -INFINITY ? (T##n)-1 : 0 * v; l = __FAST_NORM(n, T, v); k = 1; } \
    l == 0 ? v : v * (k > 1 ? k : 1) / l * (k < 1 ? k : 1); })

#define __LENGTH(n, T, f, NORM) __FUNCTION T f(T##n x) { return NORM(n, T, x); }
#define __DISTANCE(n, T, f, NORM) __FUNCTION T f(T##n x, T##n y) { return NORM(n, T, x - y); }
#define __NORMALIZE(n, T, f, UNIT) __FUNCTION T##n f(T##n x) { return UNIT(n, T, x); }
#define __GEOMETRIC(T, S, U, M, ...) \
    M(, T, __VA_ARGS__) M(2, T, __VA_ARGS__) M(3, T, __VA_ARGS__) M(4, T, __VA_ARGS__)
#define __CROSS(T, S, U, f) __FUNCTION T##3 f(T##3 a, T##3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; } \
    __FUNCTION T##4 f(T##4 a, T##4 b) { return (T##4)(f(a.xyz, b.xyz), 0); }
#define __BUILTIN_dot __REALS(__GEOMETRIC, __DOT, dot)
#define __BUILTIN_cross __REALS(__CROSS, cross)
#define __BUILTIN_length __REALS(__GEOMETRIC, __LENGTH, length, __NORM)
#define __BUILTIN_distance __REALS(__GEOMETRIC, __DISTANCE, distance, __NORM)
#define __BUILTIN_normalize __REALS(__GEOMETRIC, __NORMALIZE, normalize, __UNIT)
#define __BUILTIN_fast_length __FLOAT(__GEOMETRIC, __LENGTH, fast_length, __FAST_NORM)
#define __BUILTIN_fast_distance __FLOAT(__GEOMETRIC, __DISTANCE, fast_distance, __FAST_NORM)
#define __BUILTIN_fast_normalize __FLOAT(__GEOMETRIC, __NORMALIZE, fast_normalize, __FAST_UNIT)

/* ---- Relations. True is 1 in a scalar and -1 in a vector. ---- */

#define __TEST_VECTOR(n, S, T, f) __FUNCTION S##n f(T##n a) __EACH(n, S, -f(a[i]))
#define __TEST(T, S, U, f, value) __FUNCTION int f(T a) { return !!(value); } __VECTORS(__TEST_VECTOR, S, T, f)
#define __RELATE_VECTOR(n, S, T, f, value) __FUNCTION S##n f(T##n a, T##n b) { return value; }
#define __RELATE(T, S, U, f, value) \
    __FUNCTION int f(T a, T b) { return value; } __VECTORS(__RELATE_VECTOR, S, T, f, value)
#define __BUILTIN_isnan __REALS(__TEST, isnan, a != a)
#define __BUILTIN_isinf __REALS(__TEST, isinf, __builtin_isinf(a))
#define __BUILTIN_isfinite __REALS(__TEST, isfinite, __builtin_isfinite(a))
#define __BUILTIN_isnormal __REALS(__TEST, isnormal, __builtin_isnormal(a))
#define __BUILTIN_signbit __REALS(__TEST, signbit, __NATIVE(copysign, 1, a) < 0)
#define __BUILTIN_isequal __REALS(__RELATE, isequal, a == b)
#define __BUILTIN_isnotequal __REALS(__RELATE, isnotequal, a != b)
#define __BUILTIN_isgreater __REALS(__RELATE, isgreater, a > b)
#define __BUILTIN_isgreaterequal __REALS(__RELATE, isgreaterequal, a >= b)
#define __BUILTIN_isless __REALS(__RELATE, isless, a < b)
#define __BUILTIN_islessequal __REALS(__RELATE, islessequal, a <= b)
#define __BUILTIN_islessgreater __REALS(__RELATE, islessgreater, a < b || a > b)
#define __BUILTIN_isordered __REALS(__RELATE, isordered, a == a && b == b)
#define __BUILTIN_isunordered __REALS(__RELATE, isunordered, a != a || b != b)

#define __FOLD_VECTOR(n, T, f, fold) \
    __FUNCTION int f(T##n a) { T r = a[0]; for (int i = 1; i < n; i++) r fold a[i]; return r < 0; }
#define __FOLD(T, S, U, f, fold) __FUNCTION int f(T a) { return a < 0; } __VECTORS(__FOLD_VECTOR, T, f, fold)
#define __SELECT_BY(n, T, C) __FUNCTION T##n select(T##n a, T##n b, C##n c) { return c ? b : a; }
#define __SELECT(T, S, U, f) __WIDTHS(__SELECT_BY, T, S) __WIDTHS(__SELECT_BY, T, U)
#define __BITSELECT(T, S, U, f) \
    __TERNARY(T, S, U, f, as_##T((U)((as_##U(a) & ~as_##U(c)) | (as_##U(b) & as_##U(c)))))
#define __BUILTIN_any __INTEGERS(__FOLD, any, |=)
#define __BUILTIN_all __INTEGERS(__FOLD, all, &=)
#define __BUILTIN_select __NUMBERS(__SELECT, select)
#define __BUILTIN_bitselect __NUMBERS(__BITSELECT, bitselect)

/* ---- Shuffles ---- */

#define __POWERS(M, ...) M(2, __VA_ARGS__) M(4, __VA_ARGS__) M(8, __VA_ARGS__) M(16, __VA_ARGS__)
#define __SHUFFLE_1(n, m, T, U) __FUNCTION T##n shuffle(T##m a, U##n mask) __EACH(n, T, a[mask[i] % m])
#define __SHUFFLE_2(n, m, T, U) __FUNCTION T##n shuffle2(T##m a, T##m b, U##n mask) \
    __EACH(n, T, mask[i] & m ? b[mask[i] % m] : a[mask[i] % m])
#define __SHUFFLES(T, S, U, M) __POWERS(M, 2, T, U) __POWERS(M, 4, T, U) __POWERS(M, 8, T, U) __POWERS(M, 16, T, U)
#define __BUILTIN_shuffle __NUMBERS(__SHUFFLES, __SHUFFLE_1)
#define __BUILTIN_shuffle2 __NUMBERS(__SHUFFLES, __SHUFFLE_2)

/* ---- Conversions ---- */

/* A family gets the function's name, its width, whether it saturates, and then one of these: how to
 * round to an integer, how PTX says to round to a real, and whether that is other than to nearest. */
#define __ROUNDING trunc, "rn", 0
#define __ROUNDING_rte rint, "rn", 0
#define __ROUNDING_rtz trunc, "rz", 1
#define __ROUNDING_rtp ceil, "rp", 1
#define __ROUNDING_rtn floor, "rm", 1

#define __CONVERSION(T, S, U, R, f, n, value) \
    __FUNCTION R##n f(T##n x) { R##n r; __ELEMENTS(n) { T a = __AT(T, x); __AT(R, r) = value; } return r; }
#define __TO_INTEGER(R, least, most, f, n, saturates, whole, ...) \
    __INTEGERS(__CONVERSION, R, f, n, !saturates ? (R)a : a < 0 ? ((long)a < (long)least ? (R)least : (R)a) : \
        (ulong)a > (ulong)most ? (R)most : (R)a) \
    __REALS(__CONVERSION, R, f, n, (a = __NATIVE(whole, a), !saturates ? (R)a : a != a ? (R)0 : \
        a <= least ? (R)least : a >= most ? (R)most : (R)a))
#define __CVT(R, types, out, ...) __INSTRUCTION(R, "cvt." types " %0, %1;", out, __VA_ARGS__)
#define __TO_REAL(R, type, out, f, n, saturates, whole, mode, directed) \
    _Static_assert(!saturates, "there is no " #f ": only integers saturate"); \
    __INTEGERS(__CONVERSION, R, f, n, !directed ? (R)a : __IS_SIGNED ? \
        __CVT(R, mode type ".s64", out, "l"((long)a)) : __CVT(R, mode type ".u64", out, "l"((long)a))) \
    __REALS(__CONVERSION, R, f, n, !directed || sizeof a <= sizeof(R) ? (R)a : __CVT(R, mode type ".f64", out, "d"((double)a)))
#define __FAMILY_convert_char(...) __TO_INTEGER(char, CHAR_MIN, CHAR_MAX, __VA_ARGS__)
#define __FAMILY_convert_uchar(...) __TO_INTEGER(uchar, 0, UCHAR_MAX, __VA_ARGS__)
#define __FAMILY_convert_short(...) __TO_INTEGER(short, SHRT_MIN, SHRT_MAX, __VA_ARGS__)
#define __FAMILY_convert_ushort(...) __TO_INTEGER(ushort, 0, USHRT_MAX, __VA_ARGS__)
#define __FAMILY_convert_int(...) __TO_INTEGER(int, INT_MIN, INT_MAX, __VA_ARGS__)
#define __FAMILY_convert_uint(...) __TO_INTEGER(uint, 0, UINT_MAX, __VA_ARGS__)
#define __FAMILY_convert_long(...) __TO_INTEGER(long, LONG_MIN, LONG_MAX, __VA_ARGS__)
#define __FAMILY_convert_ulong(...) __TO_INTEGER(ulong, 0, ULONG_MAX, __VA_ARGS__)
#define __FAMILY_convert_float(...) __TO_REAL(float, ".f32", "f", __VA_ARGS__)
#define __FAMILY_convert_double(...) __TO_REAL(double, ".f64", "d", __VA_ARGS__)

/* ---- Memory ---- */

#define __LOAD_FROM(space, T, n) \
    __FUNCTION T##n vload##n(size_t at, const space T *p) __EACH(n, T, p[at * n + i])
#define __STORE_TO(space, T, n) \
    __FUNCTION void vstore##n(T##n a, size_t at, space T *p) { __ELEMENTS(n) p[at * n + i] = a[i]; }
#define __LOAD(T, S, U, n) __READABLE(__LOAD_FROM, T, n)
#define __STORE(T, S, U, n) __WRITABLE(__STORE_TO, T, n)
#define __BUILTIN_vload2 __NUMBERS(__LOAD, 2)
#define __BUILTIN_vload3 __NUMBERS(__LOAD, 3)
#define __BUILTIN_vload4 __NUMBERS(__LOAD, 4)
#define __BUILTIN_vload8 __NUMBERS(__LOAD, 8)
#define __BUILTIN_vload16 __NUMBERS(__LOAD, 16)
#define __BUILTIN_vstore2 __NUMBERS(__STORE, 2)
#define __BUILTIN_vstore3 __NUMBERS(__STORE, 3)
#define __BUILTIN_vstore4 __NUMBERS(__STORE, 4)
#define __BUILTIN_vstore8 __NUMBERS(__STORE, 8)
#define __BUILTIN_vstore16 __NUMBERS(__STORE, 16)

/* In the aligned forms, three halves take the room of four. */
#define __HALF_AT(space, aligned, n) ((space ushort *)p)[at * (__COUNT(n) + (aligned && __COUNT(n) == 3)) + i]
#define __LOAD_HALVES(space, aligned, f, n, ...) __FUNCTION float##n f(size_t at, const space half *p) { float##n r; \
    __ELEMENTS(n) __AT(float, r) = __CVT(float, "f32.f16", "f", "h"(__HALF_AT(const space, aligned, n))); return r; }
#define __STORE_HALVES(space, T, type, in, aligned, f, n, saturates, whole, mode, directed) \
    __FUNCTION void f(T##n a, size_t at, space half *p) { \
        __ELEMENTS(n) __HALF_AT(space, aligned, n) = __CVT(ushort, mode ".f16" type, "h", in(__AT(T, a))); }
#define __STORE_AS_HALVES(...) \
    __WRITABLE(__STORE_HALVES, float, ".f32", "f", __VA_ARGS__) __WRITABLE(__STORE_HALVES, double, ".f64", "d", __VA_ARGS__)
#define __FAMILY_vload_half(...) __READABLE(__LOAD_HALVES, 0, __VA_ARGS__)
#define __FAMILY_vloada_half(...) __READABLE(__LOAD_HALVES, 1, __VA_ARGS__)
#define __FAMILY_vstore_half(...) __STORE_AS_HALVES(0, __VA_ARGS__)
#define __FAMILY_vstorea_half(...) __STORE_AS_HALVES(1, __VA_ARGS__)

/* The group copies at once, and waiting is a barrier. A stride is on the global side. */
#define __COPY_BETWEEN(T, into, from, to_index, from_index, f, ...) \
    __FUNCTION event_t f(into T *p, const from T *q, __VA_ARGS__, event_t event) { \
        size_t first = 0, items = 1; \
        for (uint d = 0; d < 3; d++) { first += items * __AXIS(tid, 0u); items *= __AXIS(ntid, 1u); } \
        for (size_t i = first; i < count; i += items) p[to_index] = q[from_index]; \
        return event; }
#define __COPY_WIDTH(n, T, index, ...) __COPY_BETWEEN(T##n, local, global, i, index, __VA_ARGS__) \
    __COPY_BETWEEN(T##n, global, local, index, i, __VA_ARGS__)
#define __COPY(T, S, U, ...) __WIDTHS(__COPY_WIDTH, T, __VA_ARGS__)
#define __BUILTIN_async_work_group_copy __NUMBERS(__COPY, i, async_work_group_copy, size_t count)
#define __BUILTIN_async_work_group_strided_copy \
    __NUMBERS(__COPY, i * stride, async_work_group_strided_copy, size_t count, size_t stride)
#define __BUILTIN_wait_group_events __FUNCTION void wait_group_events(int count, event_t *events) { __syncthreads(); }
#define __BUILTIN_prefetch __FUNCTION void prefetch(const global void *p, size_t count) {}

/* ---- Atomics ---- */

#define __ATOMIC(T, type, place, space, ptx_space, f, operation, parameters, operands, a, b) \
    __FUNCTION T f parameters(T, space) { T r; \
        __asm__ volatile("atom." ptx_space "." operation "." type " %0, [%1], " operands ";" \
                         : "=" place(r) : "l"(p), place((T)(a)), place((T)(b)) : "memory"); return r; }
#define __SPACES(T, type, place, ...) \
    __ATOMIC(T, type, place, global, "global", __VA_ARGS__) __ATOMIC(T, type, place, local, "shared", __VA_ARGS__)
#define __ATOMICS(...) __SPACES(int, "s32", "r", __VA_ARGS__) __SPACES(uint, "u32", "r", __VA_ARGS__) \
    __SPACES(long, "s64", "l", __VA_ARGS__) __SPACES(ulong, "u64", "l", __VA_ARGS__)
#define __TAKES_0(T, space) (volatile space T *p)
#define __TAKES_1(T, space) (volatile space T *p, T a)
#define __TAKES_2(T, space) (volatile space T *p, T a, T b)
#define __FETCH(f, operation, value) __ATOMICS(f, #operation, __TAKES_1, "%2", value, 0)
#define __STEP(f, value) __ATOMICS(f, "add", __TAKES_0, "%2", value, 0)
#define __SWAP(f) __ATOMICS(f, "cas", __TAKES_2, "%2, %3", a, b)
#define __EXCHANGE_FLOAT(space) __FUNCTION float atomic_xchg(volatile space float *p, float a) { \
    return as_float(atomic_xchg((volatile space int *)p, as_int(a))); }
#define __BUILTIN_atomic_add __FETCH(atomic_add, add, a)
#define __BUILTIN_atomic_sub __FETCH(atomic_sub, add, -(ulong)a)
#define __BUILTIN_atomic_min __FETCH(atomic_min, min, a)
#define __BUILTIN_atomic_max __FETCH(atomic_max, max, a)
#define __BUILTIN_atomic_and __FETCH(atomic_and, and, a)
#define __BUILTIN_atomic_or __FETCH(atomic_or, or, a)
#define __BUILTIN_atomic_xor __FETCH(atomic_xor, xor, a)
#define __BUILTIN_atomic_xchg __FETCH(atomic_xchg, exch, a) __EXCHANGE_FLOAT(global) __EXCHANGE_FLOAT(local)
#define __BUILTIN_atomic_inc __STEP(atomic_inc, 1)
#define __BUILTIN_atomic_dec __STEP(atomic_dec, -1)
#define __BUILTIN_atomic_cmpxchg __SWAP(atomic_cmpxchg)
#define __BUILTIN_atom_add __FETCH(atom_add, add, a)
#define __BUILTIN_atom_sub __FETCH(atom_sub, add, -(ulong)a)
#define __BUILTIN_atom_min __FETCH(atom_min, min, a)
#define __BUILTIN_atom_max __FETCH(atom_max, max, a)
#define __BUILTIN_atom_and __FETCH(atom_and, and, a)
#define __BUILTIN_atom_or __FETCH(atom_or, or, a)
#define __BUILTIN_atom_xor __FETCH(atom_xor, xor, a)
#define __BUILTIN_atom_xchg __FETCH(atom_xchg, exch, a)
#define __BUILTIN_atom_inc __STEP(atom_inc, 1)
#define __BUILTIN_atom_dec __STEP(atom_dec, -1)
#define __BUILTIN_atom_cmpxchg __SWAP(atom_cmpxchg)

/* ---- printf ---- */

/* Versions of clang pass variable arguments in different ways, or cannot. So printf is a macro,
 * which puts each element of each argument in a word of 64 bits for print.c. A macro that names
 * itself indirectly goes one step further each time that it is scanned. */
#define __SCAN(...) __SCAN_16(__SCAN_16(__SCAN_16(__SCAN_16(__VA_ARGS__))))
#define __SCAN_16(...) __SCAN_4(__SCAN_4(__SCAN_4(__SCAN_4(__VA_ARGS__))))
#define __SCAN_4(...) __SCAN_1(__SCAN_1(__SCAN_1(__SCAN_1(__VA_ARGS__))))
#define __SCAN_1(...) __VA_ARGS__
#define __NO_ARGUMENTS ()
#define __FOR_EACH_AGAIN() __FOR_EACH
#define __FOR_EACH(M, first, ...) M(first) __VA_OPT__(__FOR_EACH_AGAIN __NO_ARGUMENTS(M, __VA_ARGS__))
#define __ROOM(argument) + sizeof *__put(0, argument) / 8
#define __PUT(argument) __end = (ulong *)(__put(__end, argument) + 1);
#define printf(...) ({ ulong __words[__SCAN(__FOR_EACH(__ROOM, __VA_ARGS__))], *__end = __words; \
    __SCAN(__FOR_EACH(__PUT, __VA_ARGS__)) \
    __asm__ volatile("printf.b64 %0, %1;" : : "l"(__words), "l"(__end) : "memory"); 0; })

/* Each returns the words that it has filled, as an array. */
#define __PUT_WIDTH(n, T, word) __FUNCTION ulong (*__put(ulong *words, T##n x))[__COUNT(n)] { \
    __ELEMENTS(n) { T a = __AT(T, x); words[i] = word; } return (void *)words; }
#define __PUT_NUMBER(T, S, U, word) __WIDTHS(__PUT_WIDTH, T, word)
#define __PUT_POINTER(space, ...) __FUNCTION ulong (*__put(ulong *words, const volatile space void *p))[1] { \
    return __put(words, (ulong)p); }
#define __BUILTIN___put \
    __INTEGERS(__PUT_NUMBER, a) __REALS(__PUT_NUMBER, as_ulong((double)a)) __READABLE(__PUT_POINTER, )
