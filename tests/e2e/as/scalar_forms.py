"""Random instances of every scalar form, with operands at and between their limits."""
import random
import re

# {a|b} picks one. R is a general register of the line's width, P the same or sp, F a float
# register of the line's precision. <lo..hi*step> is a number, and TOP the register's last bit.
FORMS = """
{add|sub} P, P, #<-4095..4095>
{add|sub} P, P, #<0..4095>, lsl #{0|12}
{add|sub} P, P, #<-4095..4095*4096>
{adds|subs} R, P, #<-4095..4095>
{cmp|cmn} P, #<-4095..4095>
{add|sub|adds|subs} R, R, R{|, lsl #<0..TOP>|, lsr #<0..TOP>|, asr #<0..TOP>}
{cmp|cmn|neg|negs} R, R{|, lsl #<0..TOP>|, asr #<0..TOP>}
{add|sub} SP, P, R{|, lsl #<0..4>}
{add|sub} P, P, W, {uxtb|uxth|uxtw|sxtb|sxth|sxtw}{| #<0..4>}
{adds|subs} X, XP, X, {uxtx|sxtx}{| #<0..4>}
{cmp|cmn} P, W, {uxtb|sxth|sxtw} #<0..4>
{adc|adcs|sbc|sbcs|udiv|sdiv|mul|mneg|lsl|lsr|asr|ror|lslv|lsrv|asrv|rorv} R, R, R
{ngc|ngcs|rbit|rev|rev16|clz|cls|mov|mvn|tst} R, R
{and|ands|orr|eor|bic|bics|orn|eon} R, R, R{|, lsl #<0..TOP>|, lsr #<0..TOP>|, ror #<0..TOP>}
{mvn|tst} R, R, {lsl|asr|ror} #<0..TOP>
{and|orr|eor|bic} P, R, #MASK
ands R, R, #MASK
tst R, #MASK
mov {SP, P|P, SP}
mov {P, #MASK|N, #MASK}
mov R, #{<0..65535>|<0..65535*65536>|<-65536..-1>}
mov X, #{|~}(<0..65535> << {32|48})
{movz|movn|movk} R, #<0..65535>{|, lsl #0|, lsl #16}
{movz|movn|movk} X, #<0..65535>, lsl #{32|48}
adr X, . + <-1048576..1048575>
{madd|msub} R, R, R, R
{smaddl|smsubl|umaddl|umsubl} X, W, W, X
{smull|umull|smnegl|umnegl} X, W, W
{smulh|umulh} X, X, X
{lsl|lsr|asr|ror} R, R, #<0..TOP>
{sbfm|ubfm|bfm} R, R, #<0..TOP>, #<0..TOP>
{sbfx|ubfx|bfxil|sbfiz|ubfiz|bfi} R, R, {#<0..15>, #<1..17>|#TOP, #1|#0, #TOP+1}
extr R, R, R, #<0..TOP>
{sxtb|sxth|uxtb|uxth} R, W
{sxtw|uxtw} X, W
rev32 X, X
{csel|csinc|csinv|csneg} R, R, R, {COND|al|nv}
{cinc|cinv|cneg} R, N, COND
{cset|csetm} R, COND
{ccmp|ccmn} R, {R|#<0..31>}, #<0..15>, COND
{ldr|str} {W|X|B|H|S|D|Q}, {[XP]|[XP, #<-256..255>]|[XP, #<-256..255>]!|[XP], #<-256..255>}
{ldrb|strb|ldrh|strh} W, {[XP, #<-256..255>]|[XP, #<-256..255>]!|[XP], #<-256..255>}
{ldrsb R|ldrsh R|ldrsw X}, {[XP, #<-256..255>]|[XP, #<-256..255>]!|[XP], #<-256..255>}
{ldrb W|strb W|ldrsb R|ldr B}, [XP, {#<0..4095>|X|X, lsl #0|W, uxtw|W, sxtw #0}]
{ldrh W|strh W|ldrsh R|str H}, [XP, {#<0..4095*2>|X|X, lsl #1|W, uxtw #1|X, sxtx}]
{ldr W|str W|ldrsw X|ldr S}, [XP, {#<0..4095*4>|X, lsl #0|X, lsl #2|W, sxtw #2}]
{ldr|str} {X|D}, [XP, {#<0..4095*8>|X|X, lsl #3|W, uxtw|X, sxtx #3}]
{ldr|str} Q, [XP, {#<0..4095*16>|X|X, lsl #4}]
{ldur|stur} {W|X|B|H|S|D|Q}, [XP{|, #<-256..255>}]
{ldurb W|sturb W|ldurh W|sturh W|ldursb R|ldursh R|ldursw X}, [XP, #<-256..255>]
{ldr W|ldr X|ldr S|ldr D|ldr Q|ldrsw X}, . + <-262144..262143*4>
{ldp W, W|stp W, W|ldp S, S|ldpsw X, X}, {[XP]|[XP, #<-64..63*4>]!|[XP], #<-64..63*4>}
{ldp|stp} {X, X|D, D}, {[XP, #<-64..63*8>]|[XP, #<-64..63*8>]!|[XP], #<-64..63*8>}
{ldp|stp|ldnp|stnp} {Q, Q|X, X}, [XP, #<-32..31*16>]
{ldar|stlr|ldxr|ldaxr} R, [XP]
{ldarb|ldarh|stlrb|stlrh|ldxrb|ldxrh} W, [XP]
{stxr W, R|stlxr W, R|stxrb W, W|stxrh W, W}, [XP]
{b|bl} . + <-33554432..33554431*4>
{b.COND|bCOND|b.al|cbz R,|cbnz R,} . + <-262144..262143*4>
{tbz|tbnz} R, #<0..TOP>, . + <-8192..8191*4>
{br X|blr X|ret X|ret|ret lr|mov fp, sp|nop|yield|isb|clrex}
{brk|hlt|svc|udf} #<0..65535>
{dsb|dmb} {sy|st|ld|ish|ishst|ishld|nsh|osh|oshld}
{mrs X, nzcv|mrs X, fpcr|mrs X, fpsr|msr nzcv, X|msr fpcr, X|msr fpsr, X}
{fmov|fabs|fneg|fsqrt|frintn|frintp|frintm|frintz|frinta|frintx|frinti|fcmp|fcmpe} F, F
{fadd|fsub|fmul|fnmul|fdiv|fmax|fmin|fmaxnm|fminnm} F, F, F
{fmadd|fmsub|fnmadd|fnmsub} F, F, F, F
{fcmp|fcmpe} F, #0.0
{fccmp|fccmpe} F, F, #<0..15>, COND
fcsel F, F, F, COND
fcvt {S, D|D, S|H, S|S, H|H, D|D, H}
fmov {W, S|S, W|X, D|D, X}
fmov F, #{|-}{0.125|0.1328125|0.5|1.0|1.9375|2.0|7.5|31.0|1e1}
fcvt{n|a|p|m|z}{s|u} R, F
fcvtz{s|u} R, F, #<1..TOP>+{0|1}
{scvtf|ucvtf} F, R{|, #<1..TOP>|, #TOP+1}
mov X, #(<0..99> + <0..99> * 3 - <0..9> % 4 + (5 ^ <0..7> << 1 & 29) + 017 + 0b11) & 0xffff
mov X, #(<0..3> == <0..3>) + (<0..2> && 1 + 1) - (2 >= <0..4>) + 'a' / <1..9>
""".strip().splitlines()

CONDITIONS = "eq ne cs hs cc lo mi pl vs vc hi ls ge lt gt le".split()


def bitmask(rng, width):
    size = rng.choice([s for s in (2, 4, 8, 16, 32, 64) if s <= width])
    run, turn = (1 << rng.randint(1, size - 1)) - 1, rng.randrange(size)
    element = (run << turn | run >> (size - turn)) & ((1 << size) - 1)
    return hex(sum(element << at for at in range(0, width, size)))


def instance(form, rng):
    general, real = rng.choice("wx"), rng.choice("sd")
    width = 64 if general == "x" else 32

    def number(match):
        low, high = int(match[1]), int(match[2])
        return str(rng.choice([low, high, rng.randint(low, high)]) * int(match[3] or 1))

    def register(match):
        name = match[0]
        kind = {"R": general, "P": general, "N": general, "SP": general, "XP": "x",
                "F": real}.get(name, name.lower())
        index = 31 if name == "SP" else rng.choice([0, 30, 31, rng.randrange(32)])
        if index < 31 or kind not in "wx":
            return f"{kind}{index}"
        if name.endswith("P"):
            return "sp" if kind == "x" else "wsp"
        return kind + ("1" if name == "N" else "zr")

    text = re.sub(r"\{([^}]*)\}", lambda match: rng.choice(match[1].split("|")), form)
    text = text.replace("TOP", str(width - 1)).replace("COND", rng.choice(CONDITIONS))
    text = re.sub(r"<(-?\d+)\.\.(-?\d+)(?:\*(\d+))?>", number, text)
    text = re.sub(r"\b(SP|XP|[RPNFWXBHSDQ])\b", register, text)
    return text.replace("MASK", bitmask(rng, width))


def instances(count, seed):
    rng = random.Random(seed)
    return [instance(form, rng) for form in FORMS for _ in range(count)]
