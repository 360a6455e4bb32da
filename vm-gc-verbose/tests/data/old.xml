<?xml version="1.0" ?>

<verbosegc version="jvmkit-0.1.0">

<initialized>
  <attribute name="gcPolicy" value="semispace" />
  <system>
  </system>
  <vmargs>
    <vmarg name="-Xmx64m" />
  </vmargs>
</initialized>

<af type="tenured" id="1" timestamp="Sep 13 12:26:40 2020" intervalms="2.500">
  <minimum requested_bytes="24" />
  <time exclusiveaccessms="0.000" meanexclusiveaccessms="0.000" threads="0" lastthreadtid="0x0000000000001000" lastthreadname="main" />
  <tenured freebytes="4194304" totalbytes="67108864" percent="6" />
  <gc type="global" id="1" totalid="1" intervalms="2.500">
    <timesms mark="0.000" sweep="0.000" compact="0.000" total="1.250" />
    <tenured freebytes="57671680" totalbytes="67108864" percent="85" />
  </gc>
  <tenured freebytes="57671680" totalbytes="67108864" percent="85" />
  <time totalms="2.500" />
</af>

<sys id="1" timestamp="Sep 13 12:26:40 2020" intervalms="6.250">
  <time exclusiveaccessms="0.000" meanexclusiveaccessms="0.000" threads="0" lastthreadtid="0x0000000000001000" lastthreadname="main" />
  <tenured freebytes="4194304" totalbytes="67108864" percent="6" />
  <gc type="global" id="2" totalid="2" intervalms="2.500">
    <timesms mark="0.000" sweep="0.000" compact="0.000" total="1.250" />
    <tenured freebytes="57671680" totalbytes="67108864" percent="85" />
  </gc>
  <tenured freebytes="57671680" totalbytes="67108864" percent="85" />
  <time totalms="2.500" />
</sys>

</verbosegc>
