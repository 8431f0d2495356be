// isa: cdna4
.macro .clear
    v_mov_b32 v1, 0
.endm
    .file 1 "k.hip"
    .loc 1 4 0
    .cfi_startproc
    .clear
    .claer                      // expect: unread-code
    .subsection 1               // expect: unread-code
    .text 1                     // expect: unread-code
    .uleb128 5                  // expect: unread-code
# if it is odd, add one
# 12 "k.S"
#include "body.inc"             // expect: unread-code
#  ifdef FAST                   // expect: unread-code
    s_nop 0
#  endif                        // expect: unread-code
    .vendor_note 3              // waive: unread-code
    s_endpgm
    .cfi_endproc
.section .debug_info
    .uleb128 5
    .inlcude "more.inc"         // expect: unread-code
