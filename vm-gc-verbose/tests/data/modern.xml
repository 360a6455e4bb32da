<?xml version="1.0" ?>

<verbosegc xmlns="http://www.ibm.com/j9/verbosegc" version="jvmkit-0.1.0">
<!-- For readers that choose by version: this is the layout of version="R28_Java8" -->

<initialized id="1" timestamp="2020-09-13T12:26:40.001">
  <attribute name="gcPolicy" value="semispace" />
  <system>
  </system>
  <vmargs>
    <vmarg name="-Xmx64m" />
  </vmargs>
</initialized>

<exclusive-start id="2" timestamp="2020-09-13T12:26:40.002" intervalms="2.500">
  <response-info timems="0.000" idlems="0.000" threads="0" lastid="0000000000001000" lastname="main" />
</exclusive-start>
<af-start id="3" timestamp="2020-09-13T12:26:40.002" intervalms="2.500" threadId="0000000000001000" totalBytesRequested="24" type="tenure" />
<cycle-start id="4" timestamp="2020-09-13T12:26:40.002" intervalms="2.500" type="global" contextid="0" />
<gc-start id="5" timestamp="2020-09-13T12:26:40.002" type="global" contextid="4">
  <mem-info id="6" free="4194304" total="67108864" percent="6">
    <mem type="tenure" free="4194304" total="67108864" percent="6" />
  </mem-info>
</gc-start>
<gc-end id="7" timestamp="2020-09-13T12:26:40.003" type="global" contextid="4" durationms="1.250" usertimems="0.000" systemtimems="0.000" stalltimems="0.000" activeThreads="1">
  <mem-info id="8" free="57671680" total="67108864" percent="85">
    <mem type="tenure" free="57671680" total="67108864" percent="85" />
  </mem-info>
</gc-end>
<cycle-end id="9" timestamp="2020-09-13T12:26:40.003" type="global" contextid="4" />
<allocation-satisfied id="10" threadId="0000000000001000" bytesRequested="24" />
<af-end id="11" timestamp="2020-09-13T12:26:40.005" threadId="0000000000001000" success="true" />
<exclusive-end id="12" timestamp="2020-09-13T12:26:40.005" durationms="2.500" />

<exclusive-start id="13" timestamp="2020-09-13T12:26:40.006" intervalms="3.750">
  <response-info timems="0.000" idlems="0.000" threads="0" lastid="0000000000001000" lastname="main" />
</exclusive-start>
<sys-start id="14" timestamp="2020-09-13T12:26:40.006" intervalms="6.250" reason="explicit" />
<cycle-start id="15" timestamp="2020-09-13T12:26:40.006" intervalms="3.750" type="global" contextid="0" />
<gc-start id="16" timestamp="2020-09-13T12:26:40.006" type="global" contextid="15">
  <mem-info id="17" free="4194304" total="67108864" percent="6">
    <mem type="tenure" free="4194304" total="67108864" percent="6" />
  </mem-info>
</gc-start>
<gc-end id="18" timestamp="2020-09-13T12:26:40.007" type="global" contextid="15" durationms="1.250" usertimems="0.000" systemtimems="0.000" stalltimems="0.000" activeThreads="1">
  <mem-info id="19" free="57671680" total="67108864" percent="85">
    <mem type="tenure" free="57671680" total="67108864" percent="85" />
  </mem-info>
</gc-end>
<cycle-end id="20" timestamp="2020-09-13T12:26:40.007" type="global" contextid="15" />
<sys-end id="21" timestamp="2020-09-13T12:26:40.008" />
<exclusive-end id="22" timestamp="2020-09-13T12:26:40.008" durationms="2.500" />

</verbosegc>
