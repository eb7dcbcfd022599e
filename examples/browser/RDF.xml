<task id="claims">
  <param id="site" default="http://127.0.0.1:8080"/>
  <param id="river" default="Yukon"/>
  <filter id="claim" in="${param.site}/">
    <request render="true">
      <select css="#river" value="${param.river}"/>
      <click css="button.search"/>
      <waitfor css=".claim"/>
    </request>
    <page click="button.next"/>
    <rows css=".claim"/>
    <key id="name" css=".name"/>
    <key id="ounces" css=".ounces" type="number"/>
  </filter>
  <database url="sqlite:claims.db" table="claims" hashcode="claim.name"/>
</task>
