//! The instruction set, listed once.

/// Calls a macro of yours with the whole instruction set, so that it can generate a dispatch
/// loop or a table.
///
/// Each row has the opcode's number, its [`Opcode`](crate::instruction::Opcode) variant, its
/// mnemonic, its [`Encoding`](crate::instruction::Encoding), and what it pops and pushes, deepest
/// first. `I`, `J`, `F`, `D` and `A` stand for int, long, float, double and reference. The effect
/// is `?` where it depends on the operands or on the stack.
///
/// ```
/// macro_rules! mnemonics {
///     ($($byte:literal $name:ident $mnemonic:literal [$($encoding:tt)*] $effect:tt;)*) => {
///         [$($mnemonic),*]
///     };
/// }
/// assert_eq!(vm_classfile::for_each_opcode!(mnemonics)[0x60], "iadd");
/// ```
#[macro_export]
macro_rules! for_each_opcode {
    ($then:ident) => {
        $then! {
            0x00 Nop             "nop"             [None]            (=>);
            0x01 AconstNull      "aconst_null"     [None]            (=> A);
            0x02 IconstM1        "iconst_m1"       [ImpliedInt(-1)]  (=> I);
            0x03 Iconst0         "iconst_0"        [ImpliedInt(0)]   (=> I);
            0x04 Iconst1         "iconst_1"        [ImpliedInt(1)]   (=> I);
            0x05 Iconst2         "iconst_2"        [ImpliedInt(2)]   (=> I);
            0x06 Iconst3         "iconst_3"        [ImpliedInt(3)]   (=> I);
            0x07 Iconst4         "iconst_4"        [ImpliedInt(4)]   (=> I);
            0x08 Iconst5         "iconst_5"        [ImpliedInt(5)]   (=> I);
            0x09 Lconst0         "lconst_0"        [ImpliedInt(0)]   (=> J);
            0x0a Lconst1         "lconst_1"        [ImpliedInt(1)]   (=> J);
            0x0b Fconst0         "fconst_0"        [ImpliedInt(0)]   (=> F);
            0x0c Fconst1         "fconst_1"        [ImpliedInt(1)]   (=> F);
            0x0d Fconst2         "fconst_2"        [ImpliedInt(2)]   (=> F);
            0x0e Dconst0         "dconst_0"        [ImpliedInt(0)]   (=> D);
            0x0f Dconst1         "dconst_1"        [ImpliedInt(1)]   (=> D);
            0x10 Bipush          "bipush"          [Byte]            (=> I);
            0x11 Sipush          "sipush"          [Short]           (=> I);
            0x12 Ldc             "ldc"             [NarrowPool]      ?;
            0x13 LdcW            "ldc_w"           [Pool]            ?;
            0x14 Ldc2W           "ldc2_w"          [Pool]            ?;
            0x15 Iload           "iload"           [Local]           (=> I);
            0x16 Lload           "lload"           [Local]           (=> J);
            0x17 Fload           "fload"           [Local]           (=> F);
            0x18 Dload           "dload"           [Local]           (=> D);
            0x19 Aload           "aload"           [Local]           (=> A);
            0x1a Iload0          "iload_0"         [ImpliedLocal(0)] (=> I);
            0x1b Iload1          "iload_1"         [ImpliedLocal(1)] (=> I);
            0x1c Iload2          "iload_2"         [ImpliedLocal(2)] (=> I);
            0x1d Iload3          "iload_3"         [ImpliedLocal(3)] (=> I);
            0x1e Lload0          "lload_0"         [ImpliedLocal(0)] (=> J);
            0x1f Lload1          "lload_1"         [ImpliedLocal(1)] (=> J);
            0x20 Lload2          "lload_2"         [ImpliedLocal(2)] (=> J);
            0x21 Lload3          "lload_3"         [ImpliedLocal(3)] (=> J);
            0x22 Fload0          "fload_0"         [ImpliedLocal(0)] (=> F);
            0x23 Fload1          "fload_1"         [ImpliedLocal(1)] (=> F);
            0x24 Fload2          "fload_2"         [ImpliedLocal(2)] (=> F);
            0x25 Fload3          "fload_3"         [ImpliedLocal(3)] (=> F);
            0x26 Dload0          "dload_0"         [ImpliedLocal(0)] (=> D);
            0x27 Dload1          "dload_1"         [ImpliedLocal(1)] (=> D);
            0x28 Dload2          "dload_2"         [ImpliedLocal(2)] (=> D);
            0x29 Dload3          "dload_3"         [ImpliedLocal(3)] (=> D);
            0x2a Aload0          "aload_0"         [ImpliedLocal(0)] (=> A);
            0x2b Aload1          "aload_1"         [ImpliedLocal(1)] (=> A);
            0x2c Aload2          "aload_2"         [ImpliedLocal(2)] (=> A);
            0x2d Aload3          "aload_3"         [ImpliedLocal(3)] (=> A);
            0x2e Iaload          "iaload"          [None]            (A I => I);
            0x2f Laload          "laload"          [None]            (A I => J);
            0x30 Faload          "faload"          [None]            (A I => F);
            0x31 Daload          "daload"          [None]            (A I => D);
            0x32 Aaload          "aaload"          [None]            (A I => A);
            0x33 Baload          "baload"          [None]            (A I => I);
            0x34 Caload          "caload"          [None]            (A I => I);
            0x35 Saload          "saload"          [None]            (A I => I);
            0x36 Istore          "istore"          [Local]           (I =>);
            0x37 Lstore          "lstore"          [Local]           (J =>);
            0x38 Fstore          "fstore"          [Local]           (F =>);
            0x39 Dstore          "dstore"          [Local]           (D =>);
            0x3a Astore          "astore"          [Local]           (A =>);
            0x3b Istore0         "istore_0"        [ImpliedLocal(0)] (I =>);
            0x3c Istore1         "istore_1"        [ImpliedLocal(1)] (I =>);
            0x3d Istore2         "istore_2"        [ImpliedLocal(2)] (I =>);
            0x3e Istore3         "istore_3"        [ImpliedLocal(3)] (I =>);
            0x3f Lstore0         "lstore_0"        [ImpliedLocal(0)] (J =>);
            0x40 Lstore1         "lstore_1"        [ImpliedLocal(1)] (J =>);
            0x41 Lstore2         "lstore_2"        [ImpliedLocal(2)] (J =>);
            0x42 Lstore3         "lstore_3"        [ImpliedLocal(3)] (J =>);
            0x43 Fstore0         "fstore_0"        [ImpliedLocal(0)] (F =>);
            0x44 Fstore1         "fstore_1"        [ImpliedLocal(1)] (F =>);
            0x45 Fstore2         "fstore_2"        [ImpliedLocal(2)] (F =>);
            0x46 Fstore3         "fstore_3"        [ImpliedLocal(3)] (F =>);
            0x47 Dstore0         "dstore_0"        [ImpliedLocal(0)] (D =>);
            0x48 Dstore1         "dstore_1"        [ImpliedLocal(1)] (D =>);
            0x49 Dstore2         "dstore_2"        [ImpliedLocal(2)] (D =>);
            0x4a Dstore3         "dstore_3"        [ImpliedLocal(3)] (D =>);
            0x4b Astore0         "astore_0"        [ImpliedLocal(0)] (A =>);
            0x4c Astore1         "astore_1"        [ImpliedLocal(1)] (A =>);
            0x4d Astore2         "astore_2"        [ImpliedLocal(2)] (A =>);
            0x4e Astore3         "astore_3"        [ImpliedLocal(3)] (A =>);
            0x4f Iastore         "iastore"         [None]            (A I I =>);
            0x50 Lastore         "lastore"         [None]            (A I J =>);
            0x51 Fastore         "fastore"         [None]            (A I F =>);
            0x52 Dastore         "dastore"         [None]            (A I D =>);
            0x53 Aastore         "aastore"         [None]            (A I A =>);
            0x54 Bastore         "bastore"         [None]            (A I I =>);
            0x55 Castore         "castore"         [None]            (A I I =>);
            0x56 Sastore         "sastore"         [None]            (A I I =>);
            0x57 Pop             "pop"             [None]            ?;
            0x58 Pop2            "pop2"            [None]            ?;
            0x59 Dup             "dup"             [None]            ?;
            0x5a DupX1           "dup_x1"          [None]            ?;
            0x5b DupX2           "dup_x2"          [None]            ?;
            0x5c Dup2            "dup2"            [None]            ?;
            0x5d Dup2X1          "dup2_x1"         [None]            ?;
            0x5e Dup2X2          "dup2_x2"         [None]            ?;
            0x5f Swap            "swap"            [None]            ?;
            0x60 Iadd            "iadd"            [None]            (I I => I);
            0x61 Ladd            "ladd"            [None]            (J J => J);
            0x62 Fadd            "fadd"            [None]            (F F => F);
            0x63 Dadd            "dadd"            [None]            (D D => D);
            0x64 Isub            "isub"            [None]            (I I => I);
            0x65 Lsub            "lsub"            [None]            (J J => J);
            0x66 Fsub            "fsub"            [None]            (F F => F);
            0x67 Dsub            "dsub"            [None]            (D D => D);
            0x68 Imul            "imul"            [None]            (I I => I);
            0x69 Lmul            "lmul"            [None]            (J J => J);
            0x6a Fmul            "fmul"            [None]            (F F => F);
            0x6b Dmul            "dmul"            [None]            (D D => D);
            0x6c Idiv            "idiv"            [None]            (I I => I);
            0x6d Ldiv            "ldiv"            [None]            (J J => J);
            0x6e Fdiv            "fdiv"            [None]            (F F => F);
            0x6f Ddiv            "ddiv"            [None]            (D D => D);
            0x70 Irem            "irem"            [None]            (I I => I);
            0x71 Lrem            "lrem"            [None]            (J J => J);
            0x72 Frem            "frem"            [None]            (F F => F);
            0x73 Drem            "drem"            [None]            (D D => D);
            0x74 Ineg            "ineg"            [None]            (I => I);
            0x75 Lneg            "lneg"            [None]            (J => J);
            0x76 Fneg            "fneg"            [None]            (F => F);
            0x77 Dneg            "dneg"            [None]            (D => D);
            0x78 Ishl            "ishl"            [None]            (I I => I);
            0x79 Lshl            "lshl"            [None]            (J I => J);
            0x7a Ishr            "ishr"            [None]            (I I => I);
            0x7b Lshr            "lshr"            [None]            (J I => J);
            0x7c Iushr           "iushr"           [None]            (I I => I);
            0x7d Lushr           "lushr"           [None]            (J I => J);
            0x7e Iand            "iand"            [None]            (I I => I);
            0x7f Land            "land"            [None]            (J J => J);
            0x80 Ior             "ior"             [None]            (I I => I);
            0x81 Lor             "lor"             [None]            (J J => J);
            0x82 Ixor            "ixor"            [None]            (I I => I);
            0x83 Lxor            "lxor"            [None]            (J J => J);
            0x84 Iinc            "iinc"            [Increment]       (=>);
            0x85 I2l             "i2l"             [None]            (I => J);
            0x86 I2f             "i2f"             [None]            (I => F);
            0x87 I2d             "i2d"             [None]            (I => D);
            0x88 L2i             "l2i"             [None]            (J => I);
            0x89 L2f             "l2f"             [None]            (J => F);
            0x8a L2d             "l2d"             [None]            (J => D);
            0x8b F2i             "f2i"             [None]            (F => I);
            0x8c F2l             "f2l"             [None]            (F => J);
            0x8d F2d             "f2d"             [None]            (F => D);
            0x8e D2i             "d2i"             [None]            (D => I);
            0x8f D2l             "d2l"             [None]            (D => J);
            0x90 D2f             "d2f"             [None]            (D => F);
            0x91 I2b             "i2b"             [None]            (I => I);
            0x92 I2c             "i2c"             [None]            (I => I);
            0x93 I2s             "i2s"             [None]            (I => I);
            0x94 Lcmp            "lcmp"            [None]            (J J => I);
            0x95 Fcmpl           "fcmpl"           [None]            (F F => I);
            0x96 Fcmpg           "fcmpg"           [None]            (F F => I);
            0x97 Dcmpl           "dcmpl"           [None]            (D D => I);
            0x98 Dcmpg           "dcmpg"           [None]            (D D => I);
            0x99 Ifeq            "ifeq"            [Branch]          (I =>);
            0x9a Ifne            "ifne"            [Branch]          (I =>);
            0x9b Iflt            "iflt"            [Branch]          (I =>);
            0x9c Ifge            "ifge"            [Branch]          (I =>);
            0x9d Ifgt            "ifgt"            [Branch]          (I =>);
            0x9e Ifle            "ifle"            [Branch]          (I =>);
            0x9f IfIcmpeq        "if_icmpeq"       [Branch]          (I I =>);
            0xa0 IfIcmpne        "if_icmpne"       [Branch]          (I I =>);
            0xa1 IfIcmplt        "if_icmplt"       [Branch]          (I I =>);
            0xa2 IfIcmpge        "if_icmpge"       [Branch]          (I I =>);
            0xa3 IfIcmpgt        "if_icmpgt"       [Branch]          (I I =>);
            0xa4 IfIcmple        "if_icmple"       [Branch]          (I I =>);
            0xa5 IfAcmpeq        "if_acmpeq"       [Branch]          (A A =>);
            0xa6 IfAcmpne        "if_acmpne"       [Branch]          (A A =>);
            0xa7 Goto            "goto"            [Branch]          (=>);
            0xa8 Jsr             "jsr"             [Branch]          ?;
            0xa9 Ret             "ret"             [Local]           (=>);
            0xaa Tableswitch     "tableswitch"     [TableSwitch]     (I =>);
            0xab Lookupswitch    "lookupswitch"    [LookupSwitch]    (I =>);
            0xac Ireturn         "ireturn"         [None]            (I =>);
            0xad Lreturn         "lreturn"         [None]            (J =>);
            0xae Freturn         "freturn"         [None]            (F =>);
            0xaf Dreturn         "dreturn"         [None]            (D =>);
            0xb0 Areturn         "areturn"         [None]            (A =>);
            0xb1 Return          "return"          [None]            (=>);
            0xb2 Getstatic       "getstatic"       [Pool]            ?;
            0xb3 Putstatic       "putstatic"       [Pool]            ?;
            0xb4 Getfield        "getfield"        [Pool]            ?;
            0xb5 Putfield        "putfield"        [Pool]            ?;
            0xb6 Invokevirtual   "invokevirtual"   [Pool]            ?;
            0xb7 Invokespecial   "invokespecial"   [Pool]            ?;
            0xb8 Invokestatic    "invokestatic"    [Pool]            ?;
            0xb9 Invokeinterface "invokeinterface" [InvokeInterface] ?;
            0xba Invokedynamic   "invokedynamic"   [InvokeDynamic]   ?;
            0xbb New             "new"             [Pool]            (=> A);
            0xbc Newarray        "newarray"        [ArrayType]       (I => A);
            0xbd Anewarray       "anewarray"       [Pool]            (I => A);
            0xbe Arraylength     "arraylength"     [None]            (A => I);
            0xbf Athrow          "athrow"          [None]            (A =>);
            0xc0 Checkcast       "checkcast"       [Pool]            (A => A);
            0xc1 Instanceof      "instanceof"      [Pool]            (A => I);
            0xc2 Monitorenter    "monitorenter"    [None]            (A =>);
            0xc3 Monitorexit     "monitorexit"     [None]            (A =>);
            0xc4 Wide            "wide"            [Wide]            ?;
            0xc5 Multianewarray  "multianewarray"  [MultiArray]      ?;
            0xc6 Ifnull          "ifnull"          [Branch]          (A =>);
            0xc7 Ifnonnull       "ifnonnull"       [Branch]          (A =>);
            0xc8 GotoW           "goto_w"          [WideBranch]      (=>);
            0xc9 JsrW            "jsr_w"           [WideBranch]      ?;
        }
    };
}
