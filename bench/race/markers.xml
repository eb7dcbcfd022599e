<task id="race">
  <param id="start"/>
  <param id="concurrency" default="32"/>
  <http concurrency="${param.concurrency}"><allow host="127.0.0.1"/></http>
  <filter id="list" in="${param.start}">
    <page start='class="next" href="' end='"'/>
    <key id="url" start='class="item" href="' end='"'/>
  </filter>
  <filter id="page" in="list.url">
    <key id="text" start="&lt;p(*)>" end="&lt;/p>" join="&#10;"/>
    <key id="title" start="&lt;title(*)>" end="&lt;/title>"/>
    <key id="heading" start="&lt;h1(*)>" end="&lt;/h1>"><or start="&lt;h2(*)>" end="&lt;/h2>"/></key>
  </filter>
  <database table="pages" hashcode="list.url"/>
</task>
