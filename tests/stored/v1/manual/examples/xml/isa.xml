<!-- A made-up architecture, written from the schema of AMD's machine-readable ISA. -->
<Spec>
  <Document><SchemaVersion>1.1.1</SchemaVersion></Document>
  <ISA>
    <Architecture><ArchitectureName>AMD DEMO 1</ArchitectureName></Architecture>
    <Encodings>
      <Encoding Order="1">
        <EncodingName>ENC_VOP1</EncodingName>
        <BitCount>32</BitCount>
        <MicrocodeFormat><BitMap>
          <Field>
            <FieldName>VDST</FieldName>
            <BitLayout RangeCount="1">
              <Range Order="0"><BitCount>8</BitCount><BitOffset>17</BitOffset></Range>
            </BitLayout>
          </Field>
        </BitMap></MicrocodeFormat>
      </Encoding>
    </Encodings>
    <Instructions>
      <Instruction>
        <InstructionFlags><IsBranch>FALSE</IsBranch></InstructionFlags>
        <InstructionName>V_TANH_F32</InstructionName>
        <AliasedInstructionNames><InstructionName>V_HTAN_F32</InstructionName></AliasedInstructionNames>
        <Description>The hyperbolic tangent.</Description>
        <InstructionEncodings>
          <InstructionEncoding>
            <EncodingName>ENC_VOP1</EncodingName>
            <EncodingCondition>default</EncodingCondition>
            <Opcode Radix="10">30</Opcode>
            <Operands>
              <Operand Input="false" Output="true" IsImplicit="false" Order="1">
                <FieldName>VDST</FieldName>
                <DataFormatName>FMT_NUM_F32</DataFormatName>
                <OperandType>OPR_VGPR</OperandType>
                <OperandSize>32</OperandSize>
              </Operand>
            </Operands>
          </InstructionEncoding>
        </InstructionEncodings>
        <FunctionalGroup>
          <Name>VALU</Name>
          <FunctionalSubgroups><Subgroup>TRANSCENDENTAL</Subgroup></FunctionalSubgroups>
        </FunctionalGroup>
      </Instruction>
      <Instruction>
        <InstructionFlags><IsBranch>TRUE</IsBranch></InstructionFlags>
        <InstructionName>S_LEAP</InstructionName>
        <Description>Jumps to a label.</Description>
        <InstructionEncodings>
          <InstructionEncoding><EncodingName>ENC_SOPP</EncodingName><Opcode>2</Opcode></InstructionEncoding>
        </InstructionEncodings>
        <FunctionalGroup><Name>BRANCH</Name></FunctionalGroup>
      </Instruction>
      <Instruction>
        <InstructionName>SCRATCH_LOAD_B32</InstructionName>
        <Description>Loads a word of private memory.</Description>
        <InstructionEncodings>
          <InstructionEncoding><EncodingName>ENC_VSCRATCH</EncodingName><Opcode>20</Opcode></InstructionEncoding>
        </InstructionEncodings>
        <FunctionalGroup>
          <Name>VMEM</Name>
          <FunctionalSubgroups><Subgroup>LOAD</Subgroup></FunctionalSubgroups>
        </FunctionalGroup>
      </Instruction>
    </Instructions>
  </ISA>
</Spec>
