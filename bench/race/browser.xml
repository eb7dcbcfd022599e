<task id="race">
  <param id="start"/>
  <param id="concurrency" default="4"/>
  <http concurrency="${param.concurrency}"><allow host="127.0.0.1"/></http>
  <filter id="list" in="${param.start}">
    <request render="true" wait="a.item"/>
    <page css="a.next@href"/>
    <rows css="a.item"/>
    <key id="url" css="@href"/>
  </filter>
  <filter id="page" in="list.url">
    <request render="true" wait="body.ready"/>
    <key id="title" css="title"/>
    <key id="heading" css="h1, h2"/>
    <key id="text" css="p" join="&#10;"/>
  </filter>
  <database table="pages" hashcode="list.url"/>
</task>
