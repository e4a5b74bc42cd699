<?xml version="1.0" encoding="UTF-8"?>
<lesson xml:lang="en" xmlns:m="http://www.w3.org/1998/Math/MathML">
  <title>The ideal gas law</title>
  <para>The pressure, volume, amount and absolute temperature of an ideal gas are related by
    <m:math><m:mi>p</m:mi><m:mi>V</m:mi><m:mo>=</m:mo><m:mi>n</m:mi><m:mi>R</m:mi><m:mi>T</m:mi></m:math>,
    where the gas constant is about 8.314 J/(mol·K).</para>
  <para>One mole at 273.15 K and 101.325 kPa fills about 22.4 L. For a fixed amount of gas at constant temperature,
    <m:math><m:msub><m:mi>p</m:mi><m:mn>1</m:mn></m:msub><m:msub><m:mi>V</m:mi><m:mn>1</m:mn></m:msub><m:mo>=</m:mo><m:msub><m:mi>p</m:mi><m:mn>2</m:mn></m:msub><m:msub><m:mi>V</m:mi><m:mn>2</m:mn></m:msub></m:math>,
    so halving the volume doubles the pressure.</para>
</lesson>
