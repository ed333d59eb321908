/* LLVM 18 compares the whole words that two bytes were cut from, and LLVM 21 compares the signed
 * bytes of vectors as unsigned. Neither shows in the PTX, so the comparison is widened before it is
 * translated. Extending the sign keeps the order of signed and of unsigned bytes alike. */
#include "ptx/bytes.h"

#include <stdbool.h>
#include <string.h>

/* A line is "%RESULT = icmp [samesign] TEST TYPE %A, %B" and perhaps more. */
static bool widen(const char *line, size_t number, FILE *widened) {
    char result[64], test[16], a[64], b[64], lanes[8];
    char narrow[24] = "i8", wide[24] = "i32";
    int length = 0;
    if (sscanf(line, " %%%63s = icmp %n", result, &length) != 1 || !length)
        return false;
    line += length;
    line += strncmp(line, "samesign ", strlen("samesign ")) ? 0 : strlen("samesign ");
    if (sscanf(line, "%15s <%7[0-9] x i8> %%%63[^,], %%%63[^,]%n", test, lanes, a, b, &length) ==
        4) {
        snprintf(narrow, sizeof narrow, "<%s x i8>", lanes);
        snprintf(wide, sizeof wide, "<%s x i32>", lanes);
    } else if (sscanf(line, "%15s i8 %%%63[^,], %%%63[^,]%n", test, a, b, &length) != 3) {
        return false;
    }
    fprintf(widened, "%%weir.a%zu = sext %s %%%s to %s\n", number, narrow, a, wide);
    fprintf(widened, "%%weir.b%zu = sext %s %%%s to %s\n", number, narrow, b, wide);
    fprintf(widened, "%%%s = icmp %s %s %%weir.a%zu, %%weir.b%zu%s\n", result, test, wide, number,
            number, line + length);
    return true;
}

void widen_byte_comparisons(char *module, FILE *widened) {
    size_t number = 0;
    for (const char *line; (line = strsep(&module, "\n")); number++)
        if (!widen(line, number, widened))
            fprintf(widened, "%s\n", line);
}
