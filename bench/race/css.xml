<task id="race">
  <param id="start"/>
  <param id="concurrency" default="32"/>
  <http concurrency="${param.concurrency}"><allow host="127.0.0.1"/></http>
  <filter id="list" in="${param.start}">
    <page css="a.next@href"/>
    <rows css="a.item"/>
    <key id="url" css="@href"/>
  </filter>
  <filter id="page" in="list.url">
    <key id="title" css="title"/>
    <key id="heading" css="h1, h2"/>
    <key id="text" css="p" join="&#10;"/>
  </filter>
  <database table="pages" hashcode="list.url"/>
</task>
