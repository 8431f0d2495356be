<!-- Three made-up instructions in the semantics XML. -->
<Spec>
  <Document><SchemaVersion>1.0.0</SchemaVersion></Document>
  <ISASemanticsExtension><Instructions>
    <Instruction>
      <InstructionName>S_HALVE_U32</InstructionName>
      <InstructionSemantics>
        <op type=":pragma">
          <lit val="scalar"><ty><t base="S"/></ty></lit>
          <op type=":seq">
            <op type="=">
              <id val="SCC"/>
              <op type=".arrayderef">
                <op type=".instoperand"><id val="S"/><lit val="0"/></op>
                <lit val="0"/>
              </op>
            </op>
            <op type="=">
              <op type=".instoperand"><id val="D"/><lit val="0"/></op>
              <op type="&gt;&gt;">
                <op type=".cast">
                  <op type=".instoperand"><id val="S"/><lit val="0"/></op>
                  <type><t base="U" size="32"/></type>
                </op>
                <lit val="1"/>
              </op>
            </op>
          </op>
        </op>
      </InstructionSemantics>
    </Instruction>
    <Instruction>
      <InstructionName>V_FLAG_B32</InstructionName>
      <InstructionSemantics>
        <op type=":pragma">
          <lit val="vector"><ty><t base="S"/></ty></lit>
          <op type="=">
            <op type=".instoperand"><id val="D"/><lit val="0"/></op>
            <op type=".arrayderef"><id val="VCC"/><id val="laneID"/></op>
          </op>
        </op>
      </InstructionSemantics>
    </Instruction>
    <Instruction>
      <InstructionName>S_PONDER</InstructionName>
      <InstructionSemantics><op type=""/></InstructionSemantics>
    </Instruction>
  </Instructions></ISASemanticsExtension>
</Spec>
